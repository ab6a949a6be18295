// The coefficient table shows the columns that fit, and this menu chooses others. A copy has them all.
(() => {
  const { createElement: h, memo, useCallback, useLayoutEffect, useRef, useState } = React;
  const KEY = "columns";
  const wishes = JSON.parse(localStorage.getItem(KEY)) ?? {}; // By a column's name: true to show it, false to hide it.
  const known = new Map(); // Measuring lays the page out twice, so tables of one shape share the answer.

  // The length of the longest text in each column; 1 for a bar.
  function shapeOf(table) {
    const rows = [...table.tBodies[0].rows];
    const longest = (index) => rows.reduce((most, { cells }) => Math.max(most, cells[index].textContent.length || cells[index].children.length), 0);
    return [...table.rows[0].cells].map((_, index) => longest(index));
  }

  // Each column with its places and whether it is shown. The two ends of an interval are one column.
  function measured(table, shape) {
    table.dataset.hidden = "";
    table.style.width = "0"; // Every column shrinks to its content.
    const columns = new Map();
    let room = table.parentElement.clientWidth;
    for (const [index, cell] of [...table.rows[0].cells].entries()) {
      const { column: name, rank } = cell.dataset;
      const { width } = cell.getBoundingClientRect();
      const { places = [], width: before = 0 } = columns.get(name) ?? {};
      if (name) columns.set(name, { name, rank: rank - (wishes[name] ? 100 : 0), empty: !shape[index], width: before + width, places: [...places, index + 1] });
      else room -= width;
    }
    table.style.width = "";
    for (const column of [...columns.values()].sort((one, other) => one.rank - other.rank)) {
      column.shown = !column.empty && (wishes[column.name] ?? (column.rank === 0 || column.width <= room));
      if (column.shown) room -= column.width;
    }
    return [...columns.values()];
  }

  const Choices = memo(({ listed, refit }) => {
    const wish = (names, value) => () => {
      for (const name of names) wishes[name] = value;
      localStorage.setItem(KEY, JSON.stringify(wishes));
      refit();
    };
    const { DropdownMenu, DropdownMenuItem } = dash_bootstrap_components;
    const columns = JSON.parse(listed);
    const boxes = columns.map(([name, shown]) =>
      h("label", { className: "check", key: name },
        h("input", { type: "checkbox", className: "form-check-input", checked: shown, onChange: wish([name], !shown) }), name));
    const more = columns.filter(([, shown]) => !shown).length;
    const label = more ? `${more} more ${more === 1 ? "column" : "columns"}` : "Columns";
    return h(DropdownMenu, { label, color: "link", align_end: true },
      h("div", { className: "ticked-items" }, boxes),
      h(DropdownMenuItem, { setProps: wish(Object.keys(wishes), undefined) }, "Show those that fit"));
  });

  fittingroom.ColumnMenu = () => {
    const menu = useRef();
    const [listed, setListed] = useState("[]");
    const fit = useCallback(() => {
      const table = menu.current?.parentElement.querySelector("table");
      if (!table) return;
      const shape = shapeOf(table);
      const key = table.rows[0].textContent + shape;
      if (!known.has(key)) known.set(key, measured(table, shape));
      const hidden = known.get(key).flatMap(({ shown, places }) => (shown ? [] : places)).join(" ");
      if (table.dataset.hidden !== hidden) table.dataset.hidden = hidden;
      setListed(JSON.stringify(known.get(key).filter(({ empty }) => !empty).map(({ name, shown }) => [name, shown])));
    }, []);
    const refit = useCallback(() => {
      known.clear();
      fit();
    }, [fit]);
    useLayoutEffect(fit);
    // The table outgrows its box where names of the same length are wider.
    useLayoutEffect(() => {
      const table = menu.current.parentElement.querySelector("table");
      let widths;
      const resized = new ResizeObserver(() => {
        const now = `${table.offsetWidth} ${table.parentElement.clientWidth}`;
        if (now !== widths) requestAnimationFrame(refit);
        widths = now;
      });
      for (const element of [table, table.parentElement]) resized.observe(element);
      return () => resized.disconnect();
    }, [refit]);
    return h("div", { ref: menu, className: "column-menu" }, h(Choices, { listed, refit }));
  };
})();
