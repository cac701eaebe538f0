// Runs in each panel, where Gradio supplies `element`, `trigger` and `watch`. It passes the panel's buttons to Python.
element.addEventListener("candor", ({ detail }) => trigger("select", detail));
element.addEventListener("click", ({ target }) => {
  const button = target.closest("button[data-action]");
  if (!button || (button.dataset.confirm && !confirm(button.dataset.confirm))) return;
  if (button.dataset.action === "mark") {
    for (const each of element.querySelectorAll("[data-action=mark]")) each.setAttribute("aria-pressed", each === button);
  }
  trigger("submit", { ...button.dataset });
});
watch("value", () => element.querySelector("[data-focus]")?.focus());
