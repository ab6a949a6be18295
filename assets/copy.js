// The menu that copies a table, for Word or Excel or as Markdown or LaTeX.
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

  // navigator.clipboard does not exist on a classroom's plain HTTP, so this goes by the copy event.
  function copy(write, menu) {
    const rows = cellsOf(menu.parentElement.querySelector("table"));
    const fill = (event) => {
      event.preventDefault();
      for (const [type, content] of Object.entries(write(rows))) event.clipboardData.setData(type, content);
    };
    getSelection().selectAllChildren(menu); // Safari copies only while something is selected.
    document.addEventListener("copy", fill);
    const copied = document.execCommand("copy");
    document.removeEventListener("copy", fill);
    getSelection().removeAllRanges();
    menu.querySelector("button").focus();
    const count = `${(rows.length - 1).toLocaleString("en")} row${rows.length === 2 ? "" : "s"}`;
    fittingroom.notify("done", copied ? `Copied ${count}.` : "The browser refused to copy.");
  }

  fittingroom.CopyMenu = React.memo(({ name }) => {
    const menu = React.useRef();
    const ways = { "for Word or Excel": forOffice, "as Markdown": markdown, "as LaTeX": latex };
    const items = Object.entries(ways).map(([way, write]) => [`Copy ${way}`, () => copy(write, menu.current)]);
    const inner = React.createElement(fittingroom.IconMenu, { icon: "clipboard", label: `Copy table: ${name}`, items });
    return React.createElement("div", { ref: menu, className: "copier" }, inner);
  });
})();
