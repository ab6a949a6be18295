// The coefficient table shows the columns that fit, and this menu chooses others. A copy has them all.
(() => {
  const { createElement: h, useLayoutEffect, useRef, useState } = React;
  const KEY = "columns";
  const wishes = JSON.parse(localStorage.getItem(KEY)) ?? {}; // By a column's name: true to show it, false to hide it.

  // Each column with whether it is shown. The two ends of an interval are one column.
  function fitted(table) {
    table.dataset.hidden = "";
    table.style.width = "0"; // Every column shrinks to its content.
    const columns = new Map();
    const empty = [];
    let room = table.parentElement.clientWidth;
    for (const [index, cell] of [...table.rows[0].cells].entries()) {
      const { column: name, rank } = cell.dataset;
      const { width } = cell.getBoundingClientRect();
      if (!name) room -= width;
      else if (![...table.tBodies[0].rows].some((row) => row.cells[index].firstChild)) empty.push(index + 1);
      else if (!columns.has(name)) columns.set(name, { name, rank: wishes[name] ? rank - 100 : Number(rank), width, places: [index + 1] });
      else Object.assign(columns.get(name), { width: columns.get(name).width + width }).places.push(index + 1);
    }
    for (const column of [...columns.values()].sort((one, other) => one.rank - other.rank)) {
      column.shown = wishes[column.name] ?? (column.rank === 0 || column.width <= room);
      if (column.shown) room -= column.width;
    }
    const hidden = [...columns.values()].flatMap(({ shown, places }) => (shown ? [] : places));
    table.dataset.hidden = [...empty, ...hidden].join(" ");
    table.style.width = "";
    return [...columns.values()];
  }

  fittingroom.ColumnMenu = (properties) => {
    const menu = useRef();
    const [columns, setColumns] = useState([]);
    const fit = () => {
      const table = menu.current?.parentElement.querySelector("table");
      if (!table) return;
      const now = fitted(table).map(({ name, shown }) => ({ name, shown }));
      setColumns((before) => (JSON.stringify(before) === JSON.stringify(now) ? before : now));
    };
    useLayoutEffect(fit, [properties]);
    useLayoutEffect(() => {
      const box = menu.current.parentElement.querySelector(".scrolling");
      let width = box.clientWidth;
      const resized = new ResizeObserver(() => {
        if (width !== box.clientWidth) requestAnimationFrame(fit);
        width = box.clientWidth;
      });
      resized.observe(box);
      return () => resized.disconnect();
    }, []);
    const wish = (names, value) => () => {
      for (const name of names) wishes[name] = value;
      localStorage.setItem(KEY, JSON.stringify(wishes));
      fit();
    };
    const { DropdownMenu, DropdownMenuItem } = dash_bootstrap_components;
    const boxes = columns.map(({ name, shown }) =>
      h("label", { className: "check", key: name },
        h("input", { type: "checkbox", className: "form-check-input", checked: shown, onChange: wish([name], !shown) }), name));
    const more = columns.filter(({ shown }) => !shown).length;
    const label = more ? `${more} more ${more === 1 ? "column" : "columns"}` : "Columns";
    return h("div", { ref: menu, className: "column-menu" },
      h(DropdownMenu, { label, color: "link", align_end: true },
        h("div", { className: "ticked-items" }, boxes),
        h(DropdownMenuItem, { setProps: wish(Object.keys(wishes), undefined) }, "Show those that fit")));
  };
})();
