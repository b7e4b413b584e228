// @ts-check
"use strict";

/**
 * Filters the findings, and opens the one that a link names.
 * @param {HTMLElement} filters
 */
function enhance(filters) {
  /** @param {string} id */
  const control = (id) => /** @type {HTMLInputElement | HTMLSelectElement} */ (document.getElementById(id));
  const search = control("search");
  const selects = ["status", "severity", "owner"].map(control);
  const shown = /** @type {HTMLElement} */ (document.getElementById("shown"));
  const unmatched = /** @type {HTMLElement} */ (document.getElementById("unmatched"));
  const elements = /** @type {NodeListOf<HTMLDetailsElement>} */ (document.querySelectorAll("details.finding"));
  const findings = Array.from(elements, (element) => ({ element, text: (element.textContent ?? "").toLowerCase() }));

  function filter() {
    const words = search.value.toLowerCase().split(/\s+/);
    let count = 0;
    for (const { element, text } of findings) {
      const fits = selects.every((s) => !s.value || element.dataset[s.id] === s.value) && words.every((w) => text.includes(w));
      element.hidden = !fits;
      if (fits) count++;
    }
    shown.textContent = `${count} of ${findings.length} shown`;
    unmatched.hidden = count > 0;
  }

  /** @param {string} hash */
  function reveal(hash) {
    const element = findings.find((f) => `#${f.element.id}` === hash)?.element;
    if (!element) return;
    if (element.hidden) {
      for (const c of [search, ...selects]) c.value = "";
      filter();
    }
    element.open = true;
    element.scrollIntoView();
  }

  filters.hidden = false;
  filters.addEventListener("input", filter);
  filters.addEventListener("change", filter);
  for (const link of document.querySelectorAll("a")) link.addEventListener("click", () => reveal(link.hash));
  addEventListener("hashchange", () => reveal(location.hash));
  addEventListener("pageshow", filter); // a browser may have restored the controls
  reveal(location.hash);
}

const filters = document.getElementById("filters");
if (filters) enhance(filters);
