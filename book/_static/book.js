// What the pages do beyond the theme: drawers, wide tables, previews of links, and printing.
"use strict";

const all = (selector) => [...document.querySelectorAll(selector)];

function mendDrawers() {
  // The theme takes the focus off a button that is pressed, and a keyboard then loses its place.
  for (const button of all(".bd-header-article button")) button.blur = () => {};
  for (const [side, name] of [["primary", "Chapters"], ["secondary", "On this page"]]) {
    const drawer = document.getElementById(`pst-${side}-sidebar-modal`);
    if (!drawer) continue;
    drawer.setAttribute("aria-label", name);
    // A link within the page loads nothing, so the drawer would go on covering its target.
    drawer.addEventListener("click", (event) => {
      const link = event.target.closest("a[href^='#']");
      if (!link) return;
      drawer.addEventListener("close", () => setTimeout(() => link.click()), { once: true });
      event.preventDefault();
      drawer.close();
    });
  }
}

/** A row's label is its first cell, and its second too if the first does not tell the rows apart. */
function markRowLabels(table) {
  const firsts = [...table.tBodies[0].rows].map((row) => row.cells[0].textContent);
  const count = new Set(firsts).size < firsts.length && table.rows[0].cells.length > 2 ? 2 : 1;
  const cells = [...table.rows].flatMap((row) => [...row.cells].slice(0, count));
  for (const cell of cells) cell.classList.add("fl-label");
  new ResizeObserver(() => {
    const [first, second] = table.rows[0].cells;
    table.style.setProperty("--fl-first-width", `${first.getBoundingClientRect().width}px`);
    // Labels that would cover the figures must scroll after all.
    const fits = second && first.offsetWidth + second.offsetWidth < 0.65 * table.parentElement.clientWidth;
    table.classList.toggle("fl-room-for-two", fits);
  }).observe(table);
}

function markWideBoxes() {
  const mark = (box) => {
    const hidden = box.scrollWidth - box.clientWidth;
    box.classList.toggle("fl-wide", hidden > 1);
    box.classList.toggle("fl-more-left", box.scrollLeft > 1);
    box.classList.toggle("fl-more-right", hidden - box.scrollLeft > 1);
    box.tabIndex = hidden > 1 ? 0 : -1; // the arrow keys scroll what has the focus
  };
  for (const box of all(".fl-table, .pst-scrollable-table-container, article :is(div.math, pre)")) {
    const observer = new ResizeObserver(() => mark(box));
    for (const part of [box, ...box.querySelectorAll("table")]) observer.observe(part);
    box.addEventListener("scroll", () => mark(box), { passive: true });
    window.MathJax?.startup?.promise.then(() => mark(box));
    if (box.querySelector("table tbody")) {
      markRowLabels(box.querySelector("table"));
      box.insertAdjacentHTML("afterend", '<p class="fl-hint">Scroll sideways for more columns.</p>');
    }
  }
}

function showPreviews() {
  const article = document.querySelector("article.bd-article");
  const card = Object.assign(document.createElement("div"), { id: "fl-preview", hidden: true });
  card.setAttribute("role", "tooltip");
  article?.append(card);
  let current = null;
  let timer = null;

  function hide() {
    clearTimeout(timer);
    current?.removeAttribute("aria-describedby");
    [current, card.hidden] = [null, true];
  }

  function place(link) {
    const [around, margin] = [link.getBoundingClientRect(), 8];
    const [above, below] = [around.top, innerHeight - around.bottom];
    card.style.maxHeight = `${Math.max(above, below) - 2 * margin}px`;
    const isBelow = below > card.offsetHeight + margin || below > above;
    const top = isBelow ? around.bottom + 4 : around.top - card.offsetHeight - 4;
    const rightmost = document.documentElement.clientWidth - card.offsetWidth - margin;
    const left = Math.max(margin, Math.min(around.left, rightmost));
    const origin = card.offsetParent.getBoundingClientRect();
    Object.assign(card.style, { top: `${top - origin.top}px`, left: `${left - origin.left}px` });
  }

  async function show(link) {
    hide();
    const stored = document.querySelector(`template[data-name="${link.dataset.preview}"]`);
    const onward = Object.assign(document.createElement("a"), { href: link.href, tabIndex: -1 });
    onward.textContent = `Go to “${stored.dataset.page}”`;
    MathJax.typesetClear([card]);
    card.replaceChildren(stored.content.cloneNode(true), onward);
    link.setAttribute("aria-describedby", card.id);
    [current, card.hidden] = [link, false];
    place(link);
    await MathJax.typesetPromise([card]);
    if (current === link) place(link);
  }

  function soon(action) {
    clearTimeout(timer);
    timer = setTimeout(action, 200); // long enough to move the pointer from a link to its card
  }

  for (const link of all("a[data-preview]")) {
    let isFirstTap = false;
    link.addEventListener("pointerenter", (e) => e.pointerType === "mouse" && soon(() => show(link)));
    link.addEventListener("pointerleave", (e) => e.pointerType === "mouse" && soon(hide));
    link.addEventListener("focus", () => link.matches(":focus-visible") && show(link));
    // A finger cannot hover, so its first tap shows the card, and its second follows the link.
    link.addEventListener("pointerdown", (event) => {
      isFirstTap = event.pointerType !== "mouse" && current !== link;
    });
    link.addEventListener("click", (event) => {
      if (!isFirstTap) return hide();
      isFirstTap = false;
      event.preventDefault();
      show(link);
    });
  }
  card.addEventListener("pointerenter", () => clearTimeout(timer));
  card.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && soon(hide));
  card.addEventListener("click", (event) => event.target.closest("a") && hide());
  document.addEventListener("click", (e) => e.target.closest("#fl-preview, [data-preview]") || hide());
  document.addEventListener("keydown", (e) => ["Escape", "Tab"].includes(e.key) && hide());
}

function prepareForPrinting() {
  const root = document.documentElement;
  let restore = null;
  addEventListener("beforeprint", () => {
    if (restore) return;
    const [theme, shut] = [root.dataset.theme, all("article details:not([open])")];
    root.dataset.theme = "light";
    for (const fold of shut) fold.open = true;
    restore = () => {
      root.dataset.theme = theme;
      for (const fold of shut) fold.open = false;
    };
  });
  addEventListener("afterprint", () => {
    restore?.();
    restore = null;
  });
}

// After the deferred scripts, among which are MathJax and the theme's.
document.addEventListener("DOMContentLoaded", () => {
  mendDrawers();
  markWideBoxes();
  showPreviews();
  prepareForPrinting();
});
