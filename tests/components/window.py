"""One load of a page, without a browser: the app's real callbacks, called as Dash and assets/ call them."""

import orjson

from problems import FAULT


def nodes(tree):
    """Every component and dense element in it, as its name, its properties and its children."""
    if isinstance(tree, list):
        for one in tree:
            yield from nodes(one)
    elif isinstance(tree, dict) and "props" in tree:
        if tree["type"] == "Dense":
            yield from nodes(_as_component(orjson.loads(tree["props"]["tree"])))
        else:
            yield tree["type"].lower(), tree["props"], tree["props"].get("children")
            yield from nodes(tree["props"].get("children"))


def _as_component(element):
    if not isinstance(element, list):
        return element
    tag, attributes, *children = element
    return {
        "type": tag.rpartition(".")[2],
        "props": attributes | {"children": [*map(_as_component, children)]},
    }


def as_text(tree):
    """JSON, with dense elements spelled out and the panels' marks left out."""

    def spelled(node):
        if isinstance(node, list):
            return [*map(spelled, node)]
        if not isinstance(node, dict):
            return node
        if node.get("type") == "Dense":
            return orjson.loads(node["props"]["tree"])
        return {name: spelled(value) for name, value in node.items() if name != "data-mark"}

    return orjson.dumps(spelled(tree)).decode()


def panels_in(tree, found):
    if isinstance(tree, list):
        for one in tree:
            panels_in(one, found)
    elif isinstance(tree, dict) and "props" in tree:
        if path := tree["props"].get("data-panel"):
            found[path] = tree["props"]
        panels_in(tree["props"].get("children"), found)
    return found


def callback_body(callback, page, values):
    """`callback` is from /_dash-dependencies, and `values` gives its inputs and states by "id.property"."""

    def filled(parts):
        return [part | {"value": values(f"{part['id']}.{part['property']}")} for part in parts]

    names = callback["output"].strip(".").split("...")
    outputs = [dict(zip(["id", "property"], name.split("."), strict=True)) for name in names]
    return {
        "output": callback["output"],
        "outputs": outputs if callback["output"].startswith("..") else outputs[0],
        "inputs": filled(callback["inputs"]),
        "state": filled(callback["state"]),
        "changedPropIds": [],
        "page": page,
    }


def upload(browser, name, content):
    """The new workspace's address, or the problem."""
    received = browser.post(f"/upload?name={name}", data=content).json
    if "upload" not in received:
        return received["problem"]
    outputs = Window(browser, "/").call("url.href", uploaded=received["upload"])
    return outputs.get("url.href") or outputs["problem.children"]


class Window:
    def __init__(self, browser, path, name="first", step=None, options=None):
        """`browser` is Flask's test client."""
        self.browser, self.path, self.name, self.step = browser, path, name, step
        self.options, self.shown, self.sent, self.receipt = dict(options or {}), {}, 0, {}
        self.callbacks = [one for one in self.fetch("/_dash-dependencies") if not one["clientside_function"]]

    def fetch(self, address, body=None):
        answer = self.browser.post(address, json=body) if body else self.browser.get(address)
        assert answer.status_code == 200 and FAULT.problem not in answer.text, answer.text[:300]
        return answer.json

    @property
    def panels(self):
        return panels_in(list(self.shown.values()), {})

    @property
    def text(self):
        return as_text(self.shown)

    def call(self, output, second_pass=False, **values):
        """Runs the callback that has this output, and fits its answer to what is shown."""
        (callback,) = [one for one in self.callbacks if output in one["output"].strip(".").split("...")]
        before = self.panels
        marks = {path: orjson.loads(panel["data-mark"]) for path, panel in before.items()}
        page = {"path": self.path, "window": self.name, "step": self.step, "options": self.options}
        page |= {"panels": marks, "second_pass": second_pass}
        body = callback_body(
            callback, page, lambda name: values.get(name.split(".")[0], self.shown.get(name))
        )
        answer = self.fetch("/_dash-update-component", body)
        outputs = {
            f"{id}.{name}": value
            for part in ("response", "sideUpdate")
            for id, own in answer.get(part, {}).items()
            for name, value in own.items()
        }
        self.drawn = []  # The panels that came with content.
        for path, panel in panels_in(list(outputs.values()), {}).items():
            if panel["children"] is None:
                panel["children"] = before.get(path, {}).get("children", [])
            else:
                self.drawn.append(path)
        self.receipt = outputs.pop("receipt.data", self.receipt)
        self.shown |= outputs
        return outputs

    def open(self):
        """The page, with what its callbacks first put in it."""
        self.call("page.children")
        ids = {properties.get("id") for _, properties, _ in nodes(self.shown["page.children"])}
        if "queue" in ids:
            return self.redraw()
        for output in ("class", "compared-tables", "class-holdout", "recovery"):
            if output in ids:
                self.call(f"{output}.children")
        return self

    def send(self, name, then=None, /, **arguments):
        self.sent += 1
        return self.redraw({"number": self.sent, "name": name, "arguments": arguments, "then": then or {}})

    def redraw(self, *commands, second_pass=True):
        """The first pass, and the second if a panel waits for it."""
        self._pass(commands, False)
        receipt = self.receipt
        self.step = None if receipt.get("following") else receipt["step"]
        if second_pass and any(panel["data-mark"] == "[]" for panel in self.panels.values()):
            self._pass((), True)
            while "progress" in self.receipt:
                self._pass((), True)
        self.receipt = receipt
        return self

    def _pass(self, commands, second):
        was_open = self.shown.get("dialog-due.data")
        assert "problem.children" not in self.call("receipt.data", second, queue={"commands": commands})
        self.options |= self.receipt["options"]
        if was_open or self.shown["dialog-due.data"]:
            self.call("dialog.children", second)
