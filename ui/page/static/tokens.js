// What a token does when it is hovered, focused or clicked, and the answer's view controls. All text is set as text.
(() => {
  let popup = null, opened = null, timer = 0;

  const make = (tag, className, ...children) => {
    const node = Object.assign(document.createElement(tag), { className });
    node.append(...children);
    return node;
  };
  const tokenOf = (event) => event.target.closest?.(".candor .token");

  function close() {
    clearTimeout(timer);
    popup?.remove();
    opened?.classList.remove("open");
    popup = opened = null;
  }

  function choice(token, [text, percent, probability, id, chosen]) {
    const fill = make("i", "");
    fill.style.width = `${100 * probability}%`;
    const branches = "branch" in token.parentElement.dataset;
    const cells = [make("span", "", chosen ? "✓" : ""), make("code", "", text), make("span", "bar", fill), make("span", "", percent)];
    const row = make(branches ? "button" : "div", chosen ? "choice chosen" : "choice", ...cells);
    if (branches) {
      row.onclick = () => {
        close();
        const detail = { action: "branch", index: Number(token.dataset.index), id };
        token.dispatchEvent(new CustomEvent("candor", { bubbles: true, detail }));
      };
    }
    return row;
  }

  function open(token) {
    clearTimeout(timer);
    if (token === opened) return;
    close();
    popup = make("div", "popup");
    popup.setAttribute("role", "dialog");
    popup.setAttribute("aria-label", "Alternatives");
    if (!token.classList.contains("ok")) {
      const risk = `Risk ${Math.round(100 * token.dataset.risk)}%. `;
      popup.append(make("p", "", make("b", "", risk), token.dataset.why || "Flagged only by your lower threshold."));
    }
    popup.append(...JSON.parse(token.dataset.alternatives).map((each) => choice(token, each)));
    if (popup.querySelector("button")) popup.append(make("p", "quiet", "Pick one to continue from there."));
    document.body.append(popup);
    const box = token.getBoundingClientRect();
    const left = Math.max(8, Math.min(box.left, document.documentElement.clientWidth - popup.offsetWidth - 8));
    Object.assign(popup.style, { left: `${left + scrollX}px`, top: `${box.bottom + scrollY + 4}px` });
    (opened = token).classList.add("open");
  }

  function showSource(token) {
    const offset = Number(token.dataset.offset) + 1;
    const marks = [...token.closest(".candor").querySelectorAll("mark[data-start]")];
    const quoting = marks.filter((mark) => mark.dataset.start <= offset && offset <= mark.dataset.end);
    for (const mark of marks) mark.classList.toggle("current", quoting.includes(mark));
    for (const source of quoting.map((mark) => mark.closest(".source"))) {
      for (const details of [source, ...source.querySelectorAll("details")]) details.open = true;
    }
    quoting[0]?.scrollIntoView({ block: "nearest", behavior: "smooth" });
  }

  function moveFocus(from, to) {
    if (!to) return;
    if (from.matches(".token")) [from.tabIndex, to.tabIndex] = [-1, 0];
    to.focus();
  }

  function setThreshold(card, threshold) {
    const words = new Set();
    for (const token of card.querySelectorAll(".token")) {
      const risk = Number(token.dataset.risk);
      const flag = risk < threshold ? "ok" : risk < card.dataset.doubt ? "check" : "doubt";
      token.className = `token ${flag}`;
      if (flag !== "ok") words.add(token.dataset.word);
    }
    const verdict = card.querySelector(".verdict");
    verdict.className = `verdict ${words.size ? "flagged" : "supported"}`;
    verdict.textContent = words.size ? `Check ${words.size} word${words.size === 1 ? "" : "s"}` : "Supported";
    card.querySelector("output").textContent = `${Math.round(100 * threshold)}%`;
    card.querySelector(".reasons")?.toggleAttribute("hidden", !words.size);
  }

  document.addEventListener("mouseover", (event) => {
    clearTimeout(timer);
    const token = tokenOf(event);
    // A short wait lets the pointer cross other tokens on its way to the pop-up.
    if (token) timer = setTimeout(() => open(token), popup ? 120 : 0);
    else if (!popup?.contains(event.target)) timer = setTimeout(close, 250);
  });
  document.addEventListener("focusin", (event) => {
    if (tokenOf(event)) open(tokenOf(event));
    else if (!popup?.contains(event.target)) close();
  });
  document.addEventListener("click", (event) => {
    const token = tokenOf(event), view = event.target.closest(".candor [data-show]");
    if (token) {
      open(token);
      showSource(token);
    } else if (!popup?.contains(event.target)) close();
    if (view) {
      view.closest(".card").dataset.view = view.dataset.show;
      for (const button of view.parentElement.children) button.setAttribute("aria-pressed", button === view);
    }
  });
  document.addEventListener("input", ({ target }) => {
    if (target.matches(".candor .threshold input")) setThreshold(target.closest(".card"), Number(target.value));
  });
  document.addEventListener("keydown", (event) => {
    const { key, target } = event, token = tokenOf(event), from = opened;
    if (!token && !popup?.contains(target)) return;
    if (key === "Escape" || (key === "Tab" && !token)) {
      from?.focus();
      close();
      return;
    }
    const [back, forward] = token ? ["ArrowLeft", "ArrowRight"] : ["ArrowUp", "ArrowDown"];
    const row = [...target.parentElement.children].filter((each) => each.matches(".token:not(:empty), button"));
    if (key === back || key === forward) moveFocus(target, row[row.indexOf(target) + (key === back ? -1 : 1)]);
    else if (token && key === "ArrowDown") (open(token), popup.querySelector("button")?.focus());
    else if (token && (key === "Enter" || key === " ")) showSource(token);
    else return;
    event.preventDefault();
  });
})();
