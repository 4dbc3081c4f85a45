// Conveniences only: every page works without this file.

const TYPING_PAUSE_MS = { get: 60, post: 250 };
const PATIENCE_MS = 10_000;

/** Tells a screen reader what just changed. @param {string} text */
function announce(text) {
  const region = document.getElementById("announcer");
  if (region) region.textContent = text;
}

/** @param {ParentNode} root */
function showCopyButtons(root) {
  for (const button of root.querySelectorAll(".copy button")) button.removeAttribute("hidden");
}

/** @param {Element} button */
async function copy(button) {
  const source = button.parentElement?.querySelector("pre");
  const label = button.firstElementChild;
  if (!source || !(label instanceof HTMLElement)) return;
  const resting = (label.dataset.resting ??= label.textContent ?? "");
  try {
    await navigator.clipboard.writeText(source.textContent ?? "");
    label.textContent = "Copied";
  } catch {
    // Browsers give the clipboard to secure origins only.
    getSelection()?.selectAllChildren(source);
    label.textContent = "Selected";
  }
  announce(label.textContent);
  setTimeout(() => (label.textContent = resting), 1500);
}

/** Takes the `data-swap` parts of a freshly rendered page. @param {Document} fresh */
function swapIn(fresh) {
  for (const field of fresh.querySelectorAll("[aria-invalid]")) {
    document.getElementById(field.id)?.setAttribute("aria-invalid", field.ariaInvalid ?? "false");
  }
  announce(fresh.querySelector("[data-announce]")?.textContent ?? "");
  for (const part of fresh.querySelectorAll("[data-swap]")) {
    showCopyButtons(part);
    document.getElementById(part.id)?.replaceWith(part);
  }
}

/** A field named `action` or `method` hides the form's own property. @param {Element} form @param {string} name */
const attribute = (form, name) => Element.prototype.getAttribute.call(form, name) ?? "";

/** The query that the results on the page are for. */
let shownSearch = location.search;
let pending = new AbortController();
let timer = 0;

/**
 * Submits a form in the background, so that the server alone renders results.
 * @param {HTMLFormElement} form @param {"get" | "post"} method @param {AbortSignal} signal
 */
async function refresh(form, method, signal) {
  const fields = new URLSearchParams();
  for (const [name, value] of new FormData(form)) fields.append(name, String(value));
  const url = new URL(attribute(form, "action"), location.href);
  if (method === "get") url.search = fields.get("q") || fields.size > 1 ? String(fields) : "";
  const reply = await fetch(url, { method, signal, body: method === "post" ? fields : null });
  const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
  if (!fresh.querySelector("[data-swap]")) throw new Error(reply.statusText);
  swapIn(fresh);
  if (method === "get") {
    // One stretch of typing is one step in the history.
    history[history.state === "typed" ? "replaceState" : "pushState"]("typed", "", url);
    document.title = fresh.title;
    shownSearch = url.search;
  }
}

/** What is shown no longer matches the form, and must not be copied as if it did. @param {Element} results */
function showFailure(results) {
  const notice = document.createElement("p");
  notice.className = "notice error";
  notice.role = "alert";
  notice.textContent = "This could not be updated. Submit the form to try again.";
  results.replaceChildren(notice);
  results.ariaBusy = null;
}

/** Keeps the results of a `data-live` form in step with one of its fields. @param {EventTarget | null} field */
function follow(field) {
  const form = field instanceof Element && field.closest("form");
  const results = form && document.getElementById(attribute(form, "data-live"));
  if (!form || !results) return;
  const method = attribute(form, "method") === "post" ? "post" : "get";
  results.ariaBusy = "true";
  pending.abort();
  pending = new AbortController();
  const { signal } = pending;
  const run = () =>
    refresh(form, method, AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)])).catch(
      () => signal.aborted || showFailure(results),
    );
  clearTimeout(timer);
  timer = window.setTimeout(run, TYPING_PAUSE_MS[method]);
}

showCopyButtons(document);
document.addEventListener("input", ({ target }) => follow(target));

window.addEventListener("popstate", () => {
  if (location.search !== shownSearch) location.reload();
});

// Going back restores what was typed, but not its results.
window.addEventListener("pageshow", () =>
  setTimeout(() => {
    for (const field of document.querySelectorAll("textarea")) if (field.value !== field.defaultValue) follow(field);
  }),
);

// A filter that was chosen by keyboard has the focus again on the next page.
document.addEventListener("keydown", ({ key, target }) => {
  const filter = target instanceof HTMLElement && target.dataset.filter;
  if (key === "Enter" && filter) sessionStorage.setItem("filter", filter);
});
for (const link of document.querySelectorAll("a")) {
  if (link.dataset.filter && link.dataset.filter === sessionStorage.getItem("filter")) link.focus();
}
sessionStorage.removeItem("filter");

document.addEventListener("click", ({ target }) => {
  const button = target instanceof Element && target.closest(".copy button");
  if (button) void copy(button);
});

document.addEventListener("keydown", (event) => {
  const typing = event.target instanceof Element && event.target.matches("input, textarea, select");
  if (event.key !== "/" || typing || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  const search = document.getElementById("q");
  search?.focus();
  if (search instanceof HTMLInputElement) search.select();
});
