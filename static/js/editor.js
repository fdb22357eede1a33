// Puts CodeMirror over the form's text areas, and shows what the server's checker finds.

const { EditorView, HighlightStyle, basicSetup, setDiagnostics, syntaxHighlighting, tags, yaml } = CodeMirror;
const PAUSE_MS = 300;
const form = document.getElementById("editor");
const summary = document.getElementById("summary");
const views = new Map(); // By the file's <details>.
let findings = [];
let isUnsaved = "unsaved" in form.dataset;
let edits = 0;
let isChecking = false;
let timer;

const tint = (colour, share) => `color-mix(in srgb, var(--${colour}) ${share}%, transparent)`;
// CodeMirror draws its marks with data: images, which the Content-Security-Policy refuses.
const wavy = (colour) => ({ backgroundImage: "none", textDecoration: `underline wavy var(--${colour})`, textDecorationSkipInk: "none" });
const look = [
  EditorView.theme({
    "&": { maxHeight: "60vh", fontSize: "12.5px" },
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.5" },
    ".cm-content, .cm-gutter": { minHeight: "120px" },
    ".cm-cursor": { borderLeftColor: "var(--text)" },
    ".cm-gutters, .cm-panels, .cm-tooltip, .cm-foldPlaceholder": { background: "var(--sunken)", color: "var(--muted)", borderColor: "var(--line)" },
    ".cm-tooltip, .cm-button, .cm-textfield": { background: "var(--surface)", color: "var(--text)" },
    ".cm-activeLine, .cm-activeLineGutter": { background: tint("accent", 6) },
    ".cm-selectionBackground": { background: `${tint("accent", 25)} !important` },
    ".cm-lintRange-error": wavy("bad"),
    ".cm-lintRange-warning": wavy("warn"),
  }),
  syntaxHighlighting(HighlightStyle.define([
    { tag: tags.propertyName, color: "var(--accent)" },
    { tag: tags.string, color: "var(--good)" },
    { tag: [tags.typeName, tags.labelName, tags.keyword], color: "var(--warn)" },
    { tag: [tags.comment, tags.meta], color: "var(--muted)" },
  ])),
];

// When Chromium itself types over a selection, it writes style attributes, which the policy refuses.
const typingOver = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    if (inputType !== "insertText" || !data || view.state.selection.main.empty) return false;
    view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

function viewOf(file) {
  const area = file.querySelector("textarea");
  if (!area || views.has(file)) return views.get(file);
  const host = Object.assign(document.createElement("div"), { className: "code" });
  area.after(host);
  area.hidden = true;
  // In a shadow root its styles are constructed sheets, which the policy allows.
  const root = host.attachShadow({ mode: "open" });
  const view = new EditorView({
    doc: area.value,
    root,
    parent: root,
    extensions: [
      basicSetup,
      look,
      typingOver,
      /\.(ya?ml|json|template|env)$|^[^.]*$/i.test(file.dataset.name) ? yaml() : [],
      EditorView.contentAttributes.of({ "aria-label": file.dataset.name, tabindex: "0" }),
      EditorView.updateListener.of((update) => {
        if (!update.docChanged) return;
        area.value = update.state.doc.toString();
        changed();
      }),
    ],
  });
  views.set(file, view);
  mark(file, view);
  if (area.autofocus) view.focus();
  return view;
}

function rangeOf({ doc }, finding) {
  const line = doc.line(Math.max(1, Math.min(finding.line, doc.lines)));
  // The checker counts characters, and JavaScript counts halves of some.
  const before = [...line.text].slice(0, finding.column - 1).join("").length;
  const from = line.from + before;
  return { from, to: from + line.text.slice(before).match(/^\S*/)[0].length };
}

function mark(file, view) {
  const marks = findings.filter((each) => `file-${each.number}` === file.id).map((each) => ({
    ...rangeOf(view.state, each),
    severity: each.severity === "warning" ? "warning" : "error",
    message: each.message,
  }));
  view.dispatch(setDiagnostics(view.state, marks));
}

function itemFor(finding) {
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const { file, line, column, severity, message, number } = finding;
  const link = make("a", { className: "mono", href: `#file-${number}`, textContent: `${file}:${line}:${column}` });
  link.addEventListener("click", (event) => {
    const holder = document.getElementById(`file-${number}`);
    const view = holder && viewOf(Object.assign(holder, { open: true }));
    if (!view) return;
    event.preventDefault();
    view.dispatch({ selection: { anchor: rangeOf(view.state, finding).from }, scrollIntoView: true });
    view.focus();
  });
  const item = make("li", { className: severity });
  const words = `${severity[0].toUpperCase()}${severity.slice(1)}: ${message}`;
  item.append(link, make("p", { className: "text", textContent: words }));
  return item;
}

function show(answer) {
  findings = answer.findings;
  summary.textContent = answer.summary;
  document.getElementById("anyway").hidden = !answer.can_insist;
  form.querySelector("#findings ul").replaceChildren(...findings.map(itemFor));
  for (const [file, view] of views) mark(file, view);
}

// One check runs at a time, and an answer about older text is not shown.
async function check() {
  if (isChecking) return;
  isChecking = true;
  const asked = edits;
  const body = new FormData(form);
  body.set("do", "check");
  const answer = await fetch(form.action, { method: "POST", body })
    .then((response) => response.json())
    .catch(() => ({ findings: [], summary: "Not checked: no answer, or you are signed out" }));
  isChecking = false;
  if (asked === edits) show(answer);
  else check();
}

function changed() {
  isUnsaved = true;
  edits += 1;
  clearTimeout(timer);
  timer = setTimeout(check, PAUSE_MS);
}

for (const file of form.querySelectorAll(".file")) {
  if (file.open) viewOf(file);
  file.addEventListener("toggle", () => viewOf(file));
}
form.addEventListener("formdata", ({ formData }) => {
  for (const area of form.querySelectorAll("[data-stored]")) {
    if (area.value === area.defaultValue) formData.delete(area.name);
  }
});
form.addEventListener("change", ({ target }) => target.name === "removed" && changed());
form.addEventListener("keydown", ({ key, target }) => {
  if (key === "Enter" && target.dataset.enter) document.getElementById(target.dataset.enter).click();
});
form.addEventListener("submit", () => (isUnsaved = false));
addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());
check();
