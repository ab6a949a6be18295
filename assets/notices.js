// Shows or, with no words, hides one of the alerts of components/notices.py.
fittingroom.notify = (id, words, ...more) => {
  const bold = { namespace: "dash_html_components", type: "B", props: { children: words } };
  // A word that something worked goes by itself, unless it comes with advice.
  const duration = id === "done" && !more.length ? 2000 : null;
  if (words) dash_clientside.set_props(id, { children: [bold, " ", ...more], is_open: true, duration });
  else if (document.getElementById(id)) dash_clientside.set_props(id, { is_open: false });
};
