"""What the tabs of a class's page read: its students, under their own names or hidden ones."""

from dataclasses import dataclass, replace
from functools import cached_property

from components.framework.visit import Visit
from workspace.classroom.classes import Class
from workspace.classroom.students import Student, students_of

POLL_SECONDS = 2


@dataclass(frozen=True, eq=False)
class Roster:
    visit: Visit
    taught: Class

    @property
    def names_hidden(self) -> bool:
        return self.visit.option("class.hidden", False)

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

    def _shown(self, students: list[Student]) -> list[Student]:
        if not self.names_hidden:
            return students
        # Ids are random, so this order gives away neither names nor who joined last.
        order = sorted({student.workspace_id for student in [*self.named, *students]})
        numbers = {key: number for number, key in enumerate(order, 1)}
        shuffled = sorted(students, key=lambda student: student.workspace_id)
        return [replace(student, name=f"Model {numbers[student.workspace_id]}") for student in shuffled]
