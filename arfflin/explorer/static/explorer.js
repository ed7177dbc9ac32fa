// The page only passes events to the server, and shows the HTML that comes back.
"use strict";

const act = (action, name, value) =>
  Shiny.setInputValue("act", { action, name, value: value ?? null }, { priority: "event" });
const isTick = (control) => control.type === "checkbox" || control.type === "radio";
const lastSent = new WeakMap();

// A control takes the server's value only when that has changed, so typing is never overwritten.
function showValue(control) {
  if (isTick(control)) control.checked = control.dataset.value === "on";
  else if (!(control.hasAttribute("data-live") && control === document.activeElement)) {
    control.value = control.dataset.value;
  }
  lastSent.delete(control);
}

function fresh(node) {
  if (node.matches?.("[data-value]")) showValue(node);
  node.querySelectorAll?.("[data-value]").forEach(showValue);
  return node;
}

// Changes `old` into `next` in place, which keeps the focus, the scrolling and what is open.
function morph(old, next) {
  if (old.nodeName !== next.nodeName || old.dataset?.key !== next.dataset?.key) {
    return old.replaceWith(fresh(next));
  }
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== next.nodeValue) old.nodeValue = next.nodeValue;
    return;
  }
  if (old.hasAttribute("data-whole") || next.hasAttribute("data-whole")) {
    return old.isEqualNode(next) || old.replaceWith(next);
  }
  const isNew = ["data-value", "data-mark", "name", "type"].some(
    (name) => old.getAttribute(name) !== next.getAttribute(name),
  );
  for (const name of new Set([...old.getAttributeNames(), ...next.getAttributeNames()])) {
    if (name === "open" || old.getAttribute(name) === next.getAttribute(name)) continue;
    if (next.hasAttribute(name)) old.setAttribute(name, next.getAttribute(name));
    else old.removeAttribute(name);
  }
  morphChildren(old, next);
  if (old.hasAttribute("data-value") && (isNew || (old.tagName === "SELECT" && !lastSent.has(old)))) {
    showValue(old);
  }
}

function morphChildren(old, next) {
  const olds = [...old.childNodes];
  const nexts = [...next.childNodes];
  nexts.forEach((child, at) => (olds[at] ? morph(olds[at], child) : old.append(fresh(child))));
  olds.slice(nexts.length).forEach((child) => child.remove());
}

class Region extends Shiny.OutputBinding {
  find(scope) {
    return $(scope).find(".region");
  }

  renderValue(region, html) {
    const template = document.createElement("template");
    template.innerHTML = html;
    morphChildren(region, template.content);
  }

  showProgress() {}
}
Shiny.outputBindings.register(new Region(), "arfflin.region");

function changed({ target }) {
  if (!target.dataset?.change) return;
  const value = target.type === "checkbox" ? target.checked : target.value;
  if (!isTick(target) && lastSent.get(target) === value) return;
  act(target.dataset.change, target.name, value);
  if (target.hasAttribute("data-menu")) target.value = "";
  else lastSent.set(target, value);
}

const uploadInput = (action) => document.getElementById(action.replace(".", "_"));

function closeDrawers(kept) {
  for (const drawer of document.querySelectorAll("details.drawer[open]")) {
    if (drawer === kept) continue;
    if (drawer.contains(document.activeElement)) drawer.firstElementChild.focus();
    drawer.open = false;
  }
}

document.addEventListener("change", changed);
document.addEventListener("input", (event) => event.target.hasAttribute("data-live") && changed(event));
document.addEventListener("keydown", (event) => event.key === "Escape" && closeDrawers());
document.addEventListener("click", (event) => {
  const control = event.target.closest("button, [data-point]");
  closeDrawers(control?.matches("[data-close], .closes") ? null : event.target.closest("details.drawer"));
  if (event.detail > 1 && control?.matches(".primary")) return; // A double click starts one run.
  if (control?.dataset.click) act(control.dataset.click, control.name, control.value);
  if (control?.dataset.upload) uploadInput(control.dataset.upload).click();
  if (control?.hasAttribute("data-copy")) {
    navigator.clipboard.writeText(control.previousElementSibling.textContent);
  }
  if (control?.dataset.point) {
    const box = control.getBoundingClientRect();
    const place = [(event.clientX - box.x) / box.width, (event.clientY - box.y) / box.height];
    act(control.dataset.point, "", place);
  }
});

// A file that is too large is refused before Shiny starts to send it.
document.addEventListener("change", (event) => {
  const { limit, refusal } = document.getElementById("uploads").dataset;
  if (event.target.type === "file" && [...event.target.files].some((file) => file.size > limit)) {
    event.stopImmediatePropagation();
    act("refuse", event.target.id.replace("_", "."), refusal);
    event.target.value = "";
  }
}, true);

// A page of the report begins with what the Explorer already shows above it.
document.addEventListener("load", ({ target }) => {
  if (target.tagName !== "IFRAME") return;
  const style = target.contentDocument.createElement("style");
  const repeated = target.title === "Who won" ? "h1" : "h1, h1 + .about, .headlines";
  style.textContent = `${repeated} { display: none !important; } .arfflin { padding-top: 4px !important; }`;
  target.contentDocument.head.append(style);
  target.contentDocument.querySelector(":target")?.scrollIntoView();
}, true);

const showTab = (name) => document.querySelector(`.nav a[data-value="${name}"]`)?.click();
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  const isExperiment = document.querySelector(".tab-pane.active").dataset.value === "experiment";
  const input = uploadInput(isExperiment ? "experiment.add_file" : "preprocess.open");
  if (!isExperiment) showTab("preprocess");
  input.files = event.dataTransfer.files;
  input.dispatchEvent(new Event("change", { bubbles: true }));
});

$(document).on("shown.bs.tab", ({ target }) => sessionStorage.setItem("tab", target.dataset.value));
$(document).on("shiny:connected", () => showTab(sessionStorage.getItem("tab")));
$(document).on("shiny:disconnected", () => {
  document.getElementById("status").textContent =
    "The connection has ended. Reload the page, or start `arfflin explore` again.";
});
Shiny.addCustomMessageHandler("download", ({ name }) => {
  Object.assign(document.createElement("a"), { href: `files/${encodeURIComponent(name)}`, download: name }).click();
});
