// A report's preview turns to the section that is being edited, and shows its text as it is typed.
(() => {
  const wordsOf = (field) => {
    const number = field.closest?.("[data-section]")?.dataset.section;
    return number && document.querySelector(`[data-words="${number}"]`);
  };

  document.addEventListener("focusin", ({ target }) => {
    const words = target.matches?.("input, textarea") && wordsOf(target);
    if (!words) return;
    const preview = words.closest(".report-preview");
    const below = words.getBoundingClientRect().top - preview.getBoundingClientRect().top;
    if (below < 0 || below > preview.clientHeight - 120) preview.scrollTop += below - 24;
  });

  // The style sheet shows a draft, since the words themselves belong to Dash.
  document.addEventListener("input", ({ target }) => {
    const words = target.matches("textarea") && wordsOf(target);
    if (words) words.dataset.draft = target.value;
  });

  addEventListener("pagedrawn", () => {
    for (const words of document.querySelectorAll("[data-draft]")) {
      if (words !== wordsOf(document.activeElement)) delete words.dataset.draft;
    }
  });
})();
