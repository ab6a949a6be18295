// What must happen before anything is drawn: the namespace, the theme, and fetching Plotly.
window.fittingroom = {};
window.dash_clientside ??= {};

(() => {
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const apply = () => {
    document.documentElement.dataset.bsTheme = localStorage.getItem("theme") ?? (dark.matches ? "dark" : "light");
    dispatchEvent(new Event("themechange"));
  };
  apply();
  dark.addEventListener("change", apply);
  dash_clientside.header = {
    switchTheme(clicks) {
      if (clicks) localStorage.setItem("theme", document.documentElement.dataset.bsTheme === "dark" ? "light" : "dark");
      if (clicks) apply();
    },
    setTitle(title) {
      document.title = title ? `${title} · Fitting Room` : "Fitting Room";
    },
  };

  const address = document.querySelector("meta[name=plotly]").content;
  const add = (tag, properties) => document.head.appendChild(Object.assign(document.createElement(tag), properties));
  let loading;
  fittingroom.loadPlotly = () =>
    (loading ??= new Promise((onload, onerror) => add("script", { src: address, onload, onerror })).catch((error) => {
      loading = undefined;
      throw error;
    }));
  if (/\/w\/[^/]+$/.test(location.pathname)) fittingroom.loadPlotly();
  else add("link", { rel: "prefetch", href: address });
})();
