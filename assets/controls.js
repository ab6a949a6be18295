// Turns clicks, typing and keys into commands and options, by the data attributes of components/framework/controls.py.
fittingroom.controls = (() => {
  const isTick = (field) => field.type === "checkbox" || field.type === "radio";
  const isTyped = (field) => field.matches?.("textarea, input:not([type=checkbox], [type=radio], [type=range], [type=file])");

  function send(element, described, values) {
    const { name, arguments: given, then } = JSON.parse(described);
    // A dialog closes once its button or form has succeeded, unless the command says what it becomes.
    const closing = element.matches("dialog :is(form, button)") && !element.closest("[data-stay]");
    fittingroom.link.send(name, { ...given, ...values }, { ...(closing && { dialog: null }), ...then });
  }

  function setOptions(element, values) {
    fittingroom.link.setOptions({ ...JSON.parse(element.dataset.options ?? "{}"), ...values });
  }

  function fieldValue(field) {
    if (field.type !== "checkbox") return field.value;
    if (!field.hasAttribute("value")) return field.checked;
    const group = document.querySelectorAll(`[data-option="${CSS.escape(field.dataset.option)}"]`);
    const shown = new Set([...group].map((box) => box.value));
    const unseen = (fittingroom.link.options[field.dataset.option] ?? []).filter((value) => !shown.has(value));
    return [...unseen, ...[...group].filter((box) => box.checked).map((box) => box.value)];
  }

  function formValues(form, submitter) {
    const values = {};
    for (const field of form.elements) {
      if (field.name.endsWith("[]")) values[field.name.slice(0, -2)] = [];
      else if (field.name && field.type === "checkbox") values[field.name] = false;
    }
    for (const [name, value] of new FormData(form, submitter)) {
      if (name.endsWith("[]")) values[name.slice(0, -2)].push(value);
      else values[name] = value;
    }
    return values;
  }

  function closeMenus(except) {
    for (const menu of document.querySelectorAll("details.menu[open]")) if (menu !== except) menu.open = false;
  }

  function enlarge(box) {
    for (const other of document.querySelectorAll(".box.enlarged")) if (other !== box) other.classList.remove("enlarged");
    box?.classList.toggle("enlarged");
  }

  document.addEventListener("click", ({ target }) => {
    const button = target.closest("button, a");
    closeMenus(button && button.type !== "submit" ? null : target.closest("details.menu"));
    const row = target.closest("table.cases tbody tr");
    if (row && !target.matches("input")) row.querySelector("input").click();
    if (!button) return;
    const { command, options, confirm: question } = button.dataset;
    if (question && !confirm(question)) return;
    if (options) setOptions(button);
    if (command) send(button, command);
    if ("enlarge" in button.dataset) enlarge(button.closest(".box"));
    if ("themeSwitch" in button.dataset) fittingroom.switchTheme();
  });

  document.addEventListener("input", ({ target: field }) => {
    if (field.dataset.option) setOptions(field, { [field.dataset.option]: fieldValue(field) });
    else if (isTyped(field)) field.classList.toggle("unsent", field.value !== field.dataset.value);
  });

  document.addEventListener("change", ({ target: field }) => {
    const { command, commandOff, option, options } = field.dataset;
    if (options && !option) setOptions(field);
    if (!command) return;
    const value = field.type === "checkbox" ? field.checked : field.value;
    send(field, commandOff && !field.checked ? commandOff : command, field.name ? { [field.name]: value } : {});
  });

  document.addEventListener("submit", (event) => {
    const { command, options, confirm: question } = event.target.dataset;
    if (question && !confirm(question)) return event.preventDefault();
    if (event.target.hasAttribute("action")) {
      // The second click of a double click would make a second copy, workspace or invitation.
      if (event.timeStamp - event.target.postedAt < 1000) event.preventDefault();
      return (event.target.postedAt = event.timeStamp);
    }
    event.preventDefault();
    const values = formValues(event.target, event.submitter);
    if (command) send(event.target, command, values);
    else if (options) setOptions(event.target, values);
    for (const field of event.target.querySelectorAll(".unsent")) field.sent = field.value;
  });

  document.addEventListener("keydown", (event) => {
    const { target, key } = event;
    if (key === "Escape" && document.querySelector("details.menu[open], .box.enlarged")) {
      target.closest("details.menu")?.querySelector("summary").focus();
      closeMenus();
      return enlarge(null);
    }
    if (key === "Escape" && target.matches(".typed .unsent")) return reset(target);
    if (["ArrowLeft", "ArrowRight"].includes(key) && target.role === "tab") {
      const next = key === "ArrowLeft" ? target.previousElementSibling : target.nextElementSibling;
      next?.focus();
      return next?.click();
    }
    const list = target.closest("table.cases tbody, .candidates, .steps");
    if (["ArrowUp", "ArrowDown"].includes(key) && list) {
      const stops = [...list.querySelectorAll("input:enabled, .go")];
      stops[stops.indexOf(target) + (key === "ArrowUp" ? -1 : 1)]?.focus();
      return event.preventDefault();
    }
    // In a field with unsent typing, undo belongs to the typing.
    const typing = isTyped(target) && !target.matches(".typed input:not(.unsent)");
    if (typing || document.querySelector("dialog[open]") || !(event.ctrlKey || event.metaKey || key === "Escape")) return;
    const name = (event.shiftKey ? "shift+" : "") + key.toLowerCase();
    const button = document.querySelector(`[data-keys~="${CSS.escape(name)}"]`);
    if (button) event.preventDefault();
    button?.click();
  });

  function reset(field) {
    field.shown = field.dataset.value;
    if (field.value !== field.shown) field.value = field.shown; // A poll must not disturb an open list.
    field.classList.remove("unsent");
  }

  let currentStep;

  // Gives fields the server's values, except where the user's own change is newer.
  function settle(settled) {
    for (const field of document.querySelectorAll("[data-value], [data-checked]")) {
      const { value, checked, command, option, options } = field.dataset;
      const server = value ?? checked;
      const accepted = field.sent === field.value && !document.querySelector(".notice.problem");
      const typing = field === document.activeElement && isTyped(field) && (option || field.matches(".unsent"));
      const bound = isTyped(field) ? option && !typing : command || option || options;
      const due = bound || accepted || (field.shown !== server && !typing);
      if (field.shown !== undefined && !(settled && due)) continue;
      if (isTick(field)) Object.assign(field, { shown: checked, checked: checked === "true" });
      else reset(field);
      field.sent = undefined;
    }
    const step = document.querySelector("[aria-current=step]");
    if (step !== currentStep) requestAnimationFrame(() => step?.scrollIntoView({ block: "nearest" }));
    currentStep = step;
  }

  return { settle };
})();
