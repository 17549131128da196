"""What compoundry itself takes from Beam's options."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    runner: str = "direct"  # its class name in lower case, without "runner"
    cores: int = 0  # local workers; 0 is one for each core
    processes: bool | None = None  # whether they are processes; None leaves that to the job
