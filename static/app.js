// Conveniences only: every page works without this file.

const TYPING_PAUSE_MS = { get: 60, post: 250 };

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

/**
 * Submits a form in the background as it is typed in, so that the server alone renders results.
 * @param {HTMLFormElement} form
 */
function keepLive(form) {
  const method = form.method === "post" ? "post" : "get";
  let pending = new AbortController();
  let timer = 0;

  /** @param {AbortSignal} signal */
  async function refresh(signal) {
    const fields = new URLSearchParams();
    for (const [name, value] of new FormData(form)) fields.append(name, String(value));
    const url = new URL(form.action);
    if (method === "get") url.search = fields.get("q") || fields.size > 1 ? String(fields) : "";
    const reply = await fetch(url, { method, signal, body: method === "post" ? fields : null });
    const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
    if (!fresh.querySelector("[data-swap]")) throw new Error(reply.statusText);
    swapIn(fresh);
    if (method === "get") {
      document.title = fresh.title;
      history.replaceState(null, "", url);
    }
  }

  /** What is shown no longer matches the form, and must not be copied as if it did. */
  function showFailure() {
    const notice = document.createElement("p");
    notice.className = "notice error";
    notice.role = "alert";
    notice.textContent = "This could not be updated. Submit the form to try again.";
    document.getElementById(form.dataset.live ?? "")?.replaceChildren(notice);
  }

  form.addEventListener("input", () => {
    pending.abort();
    pending = new AbortController();
    const { signal } = pending;
    clearTimeout(timer);
    const run = () => refresh(signal).catch(() => signal.aborted || showFailure());
    timer = window.setTimeout(run, TYPING_PAUSE_MS[method]);
  });
}

showCopyButtons(document);
for (const form of document.forms) if (form.dataset.live) keepLive(form);

document.addEventListener("click", ({ target }) => {
  const button = target instanceof Element && target.closest(".copy button");
  if (button) void copy(button);
});

document.addEventListener("keydown", (event) => {
  const typing = event.target instanceof Element && event.target.matches("input, textarea, select");
  if (event.key !== "/" || typing || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  document.getElementById("q")?.focus();
});
