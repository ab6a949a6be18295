// Copies the table beside a [data-copy-table] button, for Word or Excel or as Markdown or LaTeX.
(() => {
  const NUMBER = /^[-+]?\d[\d,]*(\.\d+)?(e-?\d+)?%?$/;
  const FORMULA = /^["']*\s*[-=+@＝＋－＠]/;
  const LATEX = {
    "\\": "\\textbackslash{}", "~": "\\textasciitilde{}", "^": "\\textasciicircum{}", "[": "{[}", "*": "{*}",
    "<": "$<$", ">": "$>$", "|": "$|$", "−": "$-$", "–": "--", "²": "$^2$", "±": "$\\pm$", "×": "$\\times$", "Δ": "$\\Delta$",
    "≥": "$\\geq$", "≤": "$\\leq$", "→": "$\\to$", "⇅": "$\\updownarrow$", "λ": "$\\lambda$", "χ": "$\\chi$", "★": "$\\star$",
  };

  // Rows of { text, numeric }, without any column of checkboxes or buttons.
  function cellsOf(table) {
    const rows = [...table.rows].map((row) => [...row.cells]);
    const hasText = (cell) => cell?.textContent.trim() && !cell.querySelector(".visually-hidden");
    const kept = rows[0].map((_, place) => rows.some((row) => hasText(row[place])));
    const read = (cell) => ({ text: cell.textContent.replace(/\s+/g, " ").trim(), numeric: cell.matches(".number") });
    return rows.map((row) => row.filter((_, place) => kept[place]).map(read));
  }

  const ascii = ({ text, numeric }) => (numeric ? text.replaceAll("−", "-") : text);
  const isNumber = (cell) => cell.numeric && NUMBER.test(ascii(cell));

  // `guard` goes before text that a spreadsheet would run.
  function forSheet(cell, guard) {
    if (isNumber(cell)) return ascii(cell).replaceAll(",", "");
    return (FORMULA.test(ascii(cell)) ? guard : "") + ascii(cell);
  }

  function forOffice(rows) {
    const table = document.createElement("table");
    table.style.borderCollapse = "collapse";
    rows.forEach((cells, line) => {
      const row = table.insertRow();
      for (const cell of cells) {
        const box = row.appendChild(document.createElement(line ? "td" : "th"));
        // An apostrophe would show in Word; a space of no width does not.
        box.textContent = forSheet(cell, "\u200b");
        const style = ["padding:2px 8px", `text-align:${cell.numeric ? "right" : "left"}`];
        if (!line) style.push("border-top:1px solid");
        if (!line || line === rows.length - 1) style.push("border-bottom:1px solid");
        if (!isNumber(cell)) style.push("mso-number-format:'\\@'");
        box.setAttribute("style", style.join(";"));
      }
    });
    const quoted = (text) => (text.startsWith('"') ? `"${text.replaceAll('"', '""')}"` : text);
    const lines = rows.map((cells) => cells.map((cell) => quoted(forSheet(cell, "'"))).join("\t"));
    return { "text/plain": lines.join("\n"), "text/html": `<meta charset="utf-8">${table.outerHTML}` };
  }

  function markdown(rows) {
    const line = (texts) => `| ${texts.join(" | ")} |`;
    const [head, ...body] = rows.map((cells) => line(cells.map((cell) => ascii(cell).replace(/[\\`*_[\]|~$&]|<(?! )/g, "\\$&"))));
    return { "text/plain": [head, line(rows[0].map((cell) => (cell.numeric ? "---:" : ":---"))), ...body].join("\n") };
  }

  function latex(rows) {
    const escaped = ({ text }) => [...text].map((c) => LATEX[c] ?? ("&%$#_{}".includes(c) ? `\\${c}` : c)).join("");
    const [head, ...body] = rows.map((cells) => `${cells.map(escaped).join(" & ")} \\\\`);
    const begin = `\\begin{tabular}{${rows[0].map((cell) => (cell.numeric ? "r" : "l")).join("")}}`;
    return { "text/plain": [begin, "\\hline", head, "\\hline", ...body, "\\hline", "\\end{tabular}"].join("\n") };
  }

  const menu = Object.assign(document.createElement("div"), { id: "copy-menu", className: "menu-items", popover: "auto" });
  let opener;

  // navigator.clipboard does not exist on a classroom's plain HTTP, so this goes by the copy event.
  function copy(write, button) {
    const rows = cellsOf(opener.closest(".scrolling").querySelector("table"));
    const fill = (event) => {
      event.preventDefault();
      for (const [type, content] of Object.entries(write(rows))) event.clipboardData.setData(type, content);
    };
    getSelection().selectAllChildren(button); // Safari copies only while something is selected.
    document.addEventListener("copy", fill);
    const copied = document.execCommand("copy");
    document.removeEventListener("copy", fill);
    getSelection().removeAllRanges();
    menu.hidePopover();
    opener.focus();
    const count = `${(rows.length - 1).toLocaleString("en")} row${rows.length === 2 ? "" : "s"}`;
    fittingroom.screen.confirm(copied ? `Copied ${count}.` : "The browser refused to copy.");
  }

  for (const [name, write] of Object.entries({ "for Word or Excel": forOffice, "as Markdown": markdown, "as LaTeX": latex })) {
    const button = Object.assign(document.createElement("button"), { type: "button", className: "button plain", textContent: `Copy ${name}` });
    menu.appendChild(button).addEventListener("click", () => copy(write, button));
  }
  menu.addEventListener("toggle", ({ newState }) => opener.setAttribute("aria-expanded", newState === "open"));
  // Escape closes the menu alone, and leaves the selection of cases as it is.
  menu.addEventListener("keydown", (event) => event.stopPropagation());

  document.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-copy-table]");
    if (!button) return;
    opener?.removeAttribute("aria-expanded");
    opener = button;
    (button.closest("dialog") ?? document.body).append(menu);
    menu.showPopover();
    const { right, top, bottom } = button.getBoundingClientRect();
    menu.style.left = `${Math.max(8, right - menu.offsetWidth)}px`;
    menu.style.top = `${bottom + menu.offsetHeight + 8 < innerHeight ? bottom + 4 : top - menu.offsetHeight - 4}px`;
    menu.firstChild.focus();
  });
})();
