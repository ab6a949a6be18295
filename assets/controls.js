// Turns clicks, typing and keys into commands and options, by the attributes of components/framework/wiring.py.
fittingroom.controls = (() => {
  const BOUND = ":is([data-command], [data-option], [data-options]):not(form)";
  const isTyped = (field) => field.matches?.("textarea, input:not([type=checkbox], [type=range], [type=file])");
  const valueIn = (field) => (field.type === "checkbox" && !field.name.endsWith("[]") ? field.checked : field.value.replace(/^\u2060$/, ""));
  let firstClicked, browsing;

  function send(control, described, values) {
    const { name, arguments: given, then } = JSON.parse(described);
    // A dialog closes once its button or form has succeeded, unless the command says what it becomes.
    const closing = control.matches(".modal :is(form, button):not([data-stay], [data-stay] *)");
    if (values) fittingroom.panels.answered.set(described, control);
    fittingroom.link.send(name, { ...given, ...values }, { ...(closing && { dialog: null }), ...then });
  }

  function optionIn(field, option) {
    if (field.type !== "checkbox" || !field.hasAttribute("value")) return valueIn(field);
    const group = [...document.querySelectorAll(`[data-option="${CSS.escape(option)}"]`)];
    const unseen = (fittingroom.link.options[option] ?? []).filter((value) => !group.some((box) => box.value === value));
    return [...unseen, ...group.filter((box) => box.checked).map((box) => box.value)];
  }

  function formValues(form, submitter) {
    const values = {};
    for (const field of form.elements) {
      if (!field.name || (field.type === "submit" && field !== submitter)) continue;
      const [name, inList] = field.name.split("[");
      const chosen = field.type === "checkbox" && !field.checked ? [] : [valueIn(field)];
      values[name] = inList ? [...(values[name] ?? []), ...chosen] : valueIn(field);
    }
    return values;
  }

  function commit(field) {
    const control = field.closest(BOUND);
    const { command, commandOff, option, options } = control?.dataset ?? {};
    if (options && !option) fittingroom.link.setOptions(JSON.parse(options));
    if (command) field.classList.remove("unsent");
    if (command) send(control, commandOff && !field.checked ? commandOff : command, field.name ? { [field.name]: valueIn(field) } : {});
  }

  // Through the prototype, so that React hears of it.
  function revert(field, value) {
    Object.getOwnPropertyDescriptor(Object.getPrototypeOf(field), "value").set.call(field, value);
    field.dispatchEvent(new Event(isTyped(field) ? "input" : "change", { bubbles: true }));
    field.classList.remove("unsent");
  }

  function guardDialog(event) {
    if (!document.querySelector(".modal .unsent")) return;
    event.stopPropagation();
    fittingroom.notify("done", "What you entered is not saved yet.", "To discard it, press the × button.");
  }

  function enlarge(card) {
    for (const other of document.querySelectorAll(".enlarged")) if (other !== card) other.classList.remove("enlarged");
    card?.classList.toggle("enlarged");
  }

  // The second click of a double click would repeat a command, or land on whatever has taken its place.
  addEventListener("click", (event) => {
    const control = event.target.closest("button, .modal");
    if (event.detail === 1) firstClicked = control;
    const again = control?.matches("[data-command], [data-download], form [type=submit], form .dropdown-item") && !control.matches("[data-repeats]");
    if (event.detail > 1 && control && (again || control !== firstClicked)) {
      event.preventDefault();
      event.stopPropagation();
    } else if (event.target.matches(".modal")) guardDialog(event);
  }, true);

  document.addEventListener("click", ({ target }) => {
    if (!target.matches("input, button")) target.closest("table.cases tbody tr")?.querySelector("input").click();
    const button = target.closest("button");
    const { command, options, confirm: question } = button?.dataset ?? {};
    if (question && !confirm(question)) return;
    if (options) fittingroom.link.setOptions(JSON.parse(options));
    if (command) send(button, command);
    if (button?.matches("[data-enlarge]")) enlarge(button.closest(".card"));
  });

  // The first click selects the case, which may move its row from under the second.
  let clickedCell;
  addEventListener("mousedown", ({ target, detail }) => {
    if (detail > 1) return;
    const cell = target.closest?.("table.cases tbody td");
    const column = cell?.closest("table").rows[0].cells[cell.cellIndex].dataset.column;
    clickedCell = column && { case: Number(cell.parentElement.dataset.case), column };
  });
  addEventListener("dblclick", () => clickedCell && fittingroom.link.send("StartCorrecting", clickedCell, {}));

  // A field takes the focus before Dash has given it its value.
  document.addEventListener("focusin", ({ target }) => target.matches("[data-overtype]") && setTimeout(() => target.select()));

  document.addEventListener("input", ({ target: field }) => {
    const control = field.closest(BOUND);
    const { option, options = "{}" } = control?.dataset ?? {};
    if (option) fittingroom.panels.answered.set(option, control);
    if (option) fittingroom.link.setOptions({ ...JSON.parse(options), [option]: optionIn(field, option) });
    else if (field.form && !control) field.classList.toggle("unsent", field.value !== field.dataset.saved);
  });

  // Each key press changes a closed list. One that sends a command waits for Enter, or for the focus to leave.
  document.addEventListener("change", ({ target: field }) => {
    if (field === browsing) field.classList.add("unsent");
    else commit(field);
  });
  document.addEventListener("focusout", ({ target }) => target.matches("select[data-command].unsent") && commit(target));
  for (const name of ["keyup", "pointerdown", "focusout"]) addEventListener(name, () => (browsing = null), true);

  function browse(event) {
    const { target: list, key } = event;
    if (!list.matches(".unsent")) list.chosen = list.value;
    if (key === "Enter" && list.matches(".unsent")) {
      event.preventDefault();
      return commit(list);
    }
    if (!["Enter", " ", "Tab", "F4"].includes(key) && !event.altKey) browsing = list;
    if (key === "Escape" && list.matches(".unsent")) {
      event.stopPropagation();
      revert(list, list.chosen);
    }
  }

  document.addEventListener("submit", (event) => {
    const form = event.target;
    const { command, confirm: question } = form.dataset;
    if (command) return send(form, command, formValues(form, event.submitter));
    // Posting twice would make a second copy, workspace or invitation.
    if ((question && !confirm(question)) || event.timeStamp - form.postedAt < 1000) event.preventDefault();
    else form.postedAt = event.timeStamp;
  });

  addEventListener("keydown", (event) => {
    const { target, key } = event;
    if (fittingroom.formulaKey(event)) return;
    if (target.matches("select[data-command]")) browse(event);
    if (event.cancelBubble || document.querySelector(".dropdown-menu.show")) return;
    if (document.querySelector(".modal")) return key === "Escape" && guardDialog(event);
    if (key === "Escape" && document.querySelector(".enlarged")) return enlarge(null);
    if (key === "Escape" && target.matches(".unsent[data-saved]")) return revert(target, target.dataset.saved);
    const step = (target.role === "tab" ? { ArrowLeft: -1, ArrowRight: 1 } : { ArrowUp: -1, ArrowDown: 1 })[key];
    const list = step && target.closest("[role=tablist], table.cases tbody, .candidates, .steps");
    if (list) {
      const stops = [...list.querySelectorAll("[role=tab], input:enabled, .go")];
      const next = stops[stops.indexOf(target) + step];
      next?.focus();
      if (next?.role === "tab") next.click();
      return event.preventDefault();
    }
    // In a field with unsent typing, undo belongs to the typing.
    const typing = isTyped(target) && !target.matches("[data-saved]:not(.unsent)");
    if (typing || !(event.ctrlKey || event.metaKey || key === "Escape")) return;
    const button = document.querySelector(`[data-keys~="${CSS.escape((event.shiftKey ? "shift+" : "") + key.toLowerCase())}"]`);
    if (button) event.preventDefault();
    button?.click();
  }, true);

  // A row that has moved is drawn anew. Its button gets the focus back, to be pressed again.
  let pressed;
  addEventListener("submit", ({ submitter }) => (pressed = submitter?.matches("[data-repeats]") && submitter.ariaLabel));

  let currentStep;
  addEventListener("pagedrawn", () => {
    if (pressed) document.querySelector(`[data-repeats][aria-label="${CSS.escape(pressed)}"]`)?.focus();
    pressed = null;
    const { answered } = fittingroom.panels;
    for (const field of document.querySelectorAll("form .unsent")) {
      if (field.value === field.dataset.saved || answered.has(field.form.dataset.command)) field.classList.remove("unsent");
    }
    answered.clear();
    const step = document.querySelector("[aria-current=step]");
    if (step !== currentStep) requestAnimationFrame(() => step?.scrollIntoView({ block: "nearest" }));
    currentStep = step;
  });

  dash_clientside.dialogs = {
    closed(isOpen) {
      if (isOpen) return;
      for (const id of ["problem", "done"]) fittingroom.notify(id);
      dash_clientside.set_props("dialog", { children: null });
      fittingroom.link.setOptions({ dialog: null });
    },
  };

  return {
    // A form that was refused keeps what was typed in it.
    refused({ problem, hint }) {
      for (const [key, control] of fittingroom.panels.answered) if (control.matches("form")) fittingroom.panels.answered.delete(key);
      fittingroom.notify("problem", problem, hint);
    },
  };
})();
