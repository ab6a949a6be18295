// The formula and the filter complete the names of columns and functions. Enter applies them as typed.
(() => {
  const MOST = 8;
  const FIELDS = ".typed :is(textarea, input)";
  const list = Object.assign(document.createElement("div"), { id: "completions", role: "listbox", ariaLabel: "Completions", popover: "manual" });
  let field, start, offered = [], active = -1;

  // What is being typed before the caret: a name in open backticks, or a word. Nothing within quotes.
  function fragment(text) {
    const tokens = [...text.matchAll(/`(?:\\.|[^`\\])*(`)?|"(?:\\.|[^"\\])*"?|'[^']*'?|[\p{L}\p{N}_.]+/gu)];
    const last = tokens.at(-1);
    if (!last || last.index + last[0].length < text.length || last[1] || /^["'\d.]/.test(last[0])) return null;
    return { index: last.index, word: last[0].replace(/^`/, "").toLowerCase(), quoted: last[0][0] === "`" };
  }

  // Those that begin with the word come first; from two letters on, also those that have it within.
  function matches({ word, quoted }) {
    const { columns, functions } = JSON.parse(document.querySelector("[data-completions]").dataset.completions);
    const known = [...columns, ...(quoted ? [] : functions)];
    const placed = known.map((entry) => [entry, entry[0].toLowerCase().indexOf(word)]);
    const within = word.length > 1 ? placed.filter(([entry, at]) => at > 0 && columns.includes(entry)) : [];
    return [...placed.filter(([, at]) => at === 0), ...within].slice(0, MOST).map(([entry]) => entry);
  }

  function close() {
    if (list.isConnected) list.togglePopover(false);
    for (const name of ["aria-controls", "aria-activedescendant"]) field?.removeAttribute(name);
    [offered, active] = [[], -1];
  }

  function offer(target) {
    close();
    field = target;
    const before = field.value.slice(0, field.selectionStart);
    const typed = fragment(before);
    offered = typed ? matches(typed) : [];
    if (!offered.length || offered.some(([, written]) => written === before.slice(typed.index)) && offered.length === 1) return close();
    start = typed.index;
    list.replaceChildren(...offered.map(([name, , kind], index) => {
      const option = Object.assign(document.createElement("div"), { id: `completion-${index}`, role: "option", onclick: () => accept(index) });
      option.append(name, Object.assign(document.createElement("small"), { textContent: kind }));
      return option;
    }));
    if (!list.isConnected) field.closest("main").append(list);
    list.showPopover();
    field.setAttribute("aria-controls", list.id);
    const { left, bottom, width } = field.getBoundingClientRect();
    const across = 0.6 * Number.parseFloat(getComputedStyle(field).fontSize) * start;
    list.style.left = `${Math.min(left + (across < width ? across : 0), innerWidth - list.offsetWidth - 8)}px`;
    list.style.top = `${bottom + 3}px`;
  }

  // As if typed, so that Ctrl+Z takes it back. It replaces the whole of the word that the caret is in.
  function accept(index) {
    const rest = field.value.slice(field.selectionStart).match(field.value[start] === "`" ? /^(?:[^`~+]*`)?/ : /^[\p{L}\p{N}_.]*/u)[0];
    field.setSelectionRange(start, field.selectionStart + rest.length);
    document.execCommand("insertText", false, offered[index][1]);
    close();
  }

  function move(step) {
    active = (Math.max(active, step > 0 ? -1 : 0) + step + offered.length) % offered.length;
    for (const [index, option] of [...list.children].entries()) option.ariaSelected = index === active;
    field.setAttribute("aria-activedescendant", list.children[active].id);
  }

  // For a browser without `field-sizing`.
  function grow() {
    const formula = !CSS.supports("field-sizing", "content") && document.querySelector(".typed textarea");
    if (!formula) return;
    formula.style.height = "0";
    formula.style.height = `${formula.scrollHeight + 2}px`;
  }

  document.addEventListener("input", ({ target }) => {
    if (!target.matches(FIELDS)) return;
    grow();
    if (target === document.activeElement) offer(target);
  });
  list.addEventListener("pointerdown", (event) => event.preventDefault());
  for (const name of ["focusout", "submit"]) document.addEventListener(name, close);
  document.addEventListener("click", ({ target }) => target === field && close());
  for (const name of ["pagedrawn", "resize"]) addEventListener(name, grow);

  // It is controls.js that calls this, before it acts on a key itself. True if the key has been used.
  fittingroom.formulaKey = (event) => {
    const { target, key } = event;
    if (!target.matches(FIELDS) || event.isComposing) return false;
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    if (offered.length && step) move(step);
    else if (offered.length && key === "Escape") close();
    else if (offered.length && ((key === "Tab" && !event.shiftKey) || (key === "Enter" && active >= 0))) accept(Math.max(active, 0));
    else if (key === "Enter" && !target.readOnly) target.form.requestSubmit();
    else {
      if (["ArrowLeft", "ArrowRight", "Home", "End"].includes(key)) close();
      return false;
    }
    event.preventDefault();
    return true;
  };
})();
