"""Install the top-level source folders as `compoundry.<folder>`.

A bare `kernels` would collide with another package on PyPI.
"""

from setuptools import find_packages, setup

FOLDERS = ["api", "classify", "formats", "kernels", "pipelines"]

setup(
    packages=[
        f"compoundry.{package}"
        for package in find_packages(include=FOLDERS + [f"{folder}.*" for folder in FOLDERS])
    ],
    package_dir={f"compoundry.{folder}": folder for folder in FOLDERS},
    include_package_data=False,
    package_data={"": ["py.typed", "data/*", "templates/*"]},
)
