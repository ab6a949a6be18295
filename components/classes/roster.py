"""What the tabs of a class's page read: its students, under their own names or hidden ones."""

from dataclasses import dataclass, replace

from propcache import cached_property

from components.framework import Visit
from components.framework.visit import current_visit
from server.pages import opened
from workspace.classroom.classes import Class
from workspace.classroom.students import Student, every_version, students_of

POLL_SECONDS = 2


@dataclass(frozen=True, eq=False)
class Roster:
    visit: Visit
    taught: Class

    @property
    def names_hidden(self) -> bool:
        return self.taught.names_hidden

    @cached_property
    def named(self) -> list[Student]:
        return students_of(self.visit.store, self.taught)

    @cached_property
    def working(self) -> list[Student]:
        """Everyone, at their current step."""
        return self._shown(self.named)

    @cached_property
    def handed_in(self) -> list[Student]:
        """At the step that they handed in."""
        return self._shown(students_of(self.visit.store, self.taught, handed_in=True))

    @cached_property
    def versions(self) -> list[Student]:
        """Each student once for each hand-in."""
        return self._shown(every_version(self.visit.store, self.taught))

    def _shown(self, students: list[Student]) -> list[Student]:
        if not self.names_hidden:
            return students
        by_number = sorted(students, key=lambda student: student.number)
        return [replace(student, name=f"Model {student.number}") for student in by_number]


def current_roster() -> Roster:
    """For any callback of a class's pages. It is refused on any other page."""
    return Roster(current_visit(), opened(Class))
