"""From release 0.1 to 0.2. Each part is a function of its own."""

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    upgrade_histories()


def upgrade_histories() -> None:
    pass
