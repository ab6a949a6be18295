"""The clicks that start a class and join it."""

from data.examples import EXAMPLES


def follow(user, name, role="button", within=None):
    with user.page.expect_navigation():
        (within or user.page).get_by_role(role, name=name, exact=True).click()
    return user.settle()


def link(user, name):
    return user.page.get_by_label(name, exact=True).input_value()


def create_class(instructor, server, name):
    """From a file of the instructor's own, since an example cannot be held out."""
    path = server.home.with_name("crime.csv")
    EXAMPLES["statecrime"].write_csv(path)
    instructor.open(server.host_link).upload(server, path).enter("Formula", EXAMPLES["statecrime"].formula)
    follow(instructor.open(server.address), "Teach", "link")
    instructor.page.get_by_label("Name of the class").fill(name)
    instructor.page.get_by_label("Task").fill("Explain the murder rate. <b>Hand in</b> one model.\nSay why.")
    instructor.choose("Hold out from the class", "20% of the cases").screenshot("class-teach")
    return follow(instructor, "Create the class")


def join(student, address, name, code=None):
    student.page.goto(address)
    assert "key=" not in student.page.url
    if code:
        student.page.get_by_label("Class code").fill(code)
    student.page.get_by_label("Your name").fill(name)
    student.screenshot("class-join")
    return follow(student, "Join")
