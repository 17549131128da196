import apache_beam as beam
from apache_beam.testing.util import assert_that, equal_to

from compoundry.pipelines.jobs import Step
from compoundry.pipelines.transforms import RunJob, RunSteps
from tests.toy_jobs import COUNTS, tally, word_count


def test_a_job_runs_in_a_users_pipeline(tmp_path):
    with beam.Pipeline("FnApiRunner") as pipeline:
        assert_that(pipeline | RunJob(word_count(tmp_path), elements=9), equal_to(COUNTS.items()))


def test_steps_take_a_users_messages(tmp_path):
    with beam.Pipeline("FnApiRunner") as pipeline:
        places = pipeline | beam.Create([("knife", 1), ("board", 2), ("knife", 3)])
        tallied = places | RunSteps([Step("tallying", tally)], work=tmp_path)
        assert_that(tallied, equal_to([("knife", 2), ("board", 1)]))
