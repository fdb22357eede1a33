// Every page works without this file, but for live updates and uploading a folder.

// A live update leaves alone what a person has opened, typed or chosen.
Idiomorph.defaults.callbacks.beforeAttributeUpdated = (name, node, change) =>
  name !== "open" && !(name === "value" && change === "remove" && node.matches("input:not([value])"));
Idiomorph.defaults.callbacks.beforeNodeMorphed = (node) => !node.hasAttribute?.("data-keep");

document.addEventListener("htmx:beforeRequest", (event) => {
  if (document.hidden) event.preventDefault();
});

// A page that has stopped updating must not pass for a current one.
document.addEventListener("htmx:afterRequest", (event) => {
  const status = event.detail.xhr.status;
  document.getElementById("offline").hidden = status >= 200 && status < 400;
});

document.addEventListener("click", (event) => {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    menu.open = menu.contains(event.target);
  }
});

// On a phone, the sections and the tabs scroll sideways. On a low screen, the sections scroll down.
for (const link of document.querySelectorAll(":is(.side nav, .tabs) > [aria-current]")) {
  const [strip, box] = [link.parentElement, link.getBoundingClientRect()];
  strip.scrollLeft = box.left - (innerWidth - box.width) / 2;
  strip.scrollTop = box.bottom + box.height / 2 - strip.getBoundingClientRect().bottom;
}

for (const part of document.querySelectorAll("[data-needs-script]")) part.hidden = false;

// Django drops the folders from an uploaded file's name, so they are sent beside the files.
document.addEventListener("formdata", (event) => {
  for (const file of event.target.elements.folder?.files ?? []) {
    event.formData.append("paths", file.webkitRelativePath);
  }
});

document.addEventListener("change", ({ target }) => {
  if (target.dataset.presses) document.getElementById(target.dataset.presses).click();
});
