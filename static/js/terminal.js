// The browser's end of a terminal. nodes/terminal/relay.py describes the messages.

const FRAME_BYTES = 32 * 1024;
const TELL_AFTER_BYTES = 16 * 1024;

const byId = (id) => document.getElementById(id);
const [screen, state, reconnect] = ["screen", "terminal-state", "reconnect"].map(byId);
const token = (name) => getComputedStyle(document.documentElement).getPropertyValue(name);

// xterm.js knows nothing of the Content-Security-Policy. Its style sheets get the page's nonce,
// and its 24-bit colours go through the CSS object model, which the policy allows.
function fitThePolicy() {
  const { nonce } = byId("terminal-script");
  const create = document.createElement.bind(document);
  document.createElement = (name, options) =>
    Object.assign(create(name, options), name === "style" ? { nonce } : null);
  HTMLSpanElement.prototype.setAttribute = function (name, value) {
    if (name === "style") this.style.cssText = value;
    else Element.prototype.setAttribute.call(this, name, value);
  };
}

function theme() {
  return {
    background: token("--surface"),
    foreground: token("--text"),
    cursor: token("--text"),
    cursorAccent: token("--surface"),
    selectionBackground: `${token("--accent")}55`,
  };
}

function say(words, tone) {
  state.textContent = words;
  state.className = tone;
}

class Line {
  isOpen = false;
  #socket;
  #unsent = [];
  #room = 0;
  #shown = 0;
  #why = "The connection to Stackyard was lost.";

  constructor() {
    say("Connecting…", "busy");
    const scheme = location.protocol.replace("http", "ws");
    const size = `columns=${terminal.cols}&rows=${terminal.rows}`;
    this.#socket = new WebSocket(`${scheme}//${location.host}${location.pathname}?${size}`);
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onmessage = ({ data }) =>
      typeof data === "string" ? this.#heed(JSON.parse(data)) : this.#show(new Uint8Array(data));
    this.#socket.onclose = () => this.#closed();
  }

  type(bytes) {
    this.#unsent.push(bytes);
    this.#flush();
  }

  resize() {
    this.#tell({ size: { columns: terminal.cols, rows: terminal.rows } });
  }

  #tell(note) {
    if (this.isOpen) this.#send(JSON.stringify(note));
  }

  #send(frame) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(frame);
  }

  #flush() {
    while (this.#room && this.#unsent.length) {
      const bytes = this.#unsent.shift();
      const count = Math.min(bytes.length, this.#room, FRAME_BYTES);
      if (count < bytes.length) this.#unsent.unshift(bytes.subarray(count));
      this.#room -= count;
      this.#send(bytes.subarray(0, count));
    }
  }

  #heed({ room, closed }) {
    if (closed) {
      this.#why = closed;
      return;
    }
    if (!this.isOpen) this.#opened();
    this.#room += room;
    this.#flush();
  }

  #show(bytes) {
    terminal.write(bytes, () => {
      this.#shown += bytes.length;
      if (this.#shown < TELL_AFTER_BYTES) return;
      this.#tell({ shown: this.#shown });
      this.#shown = 0;
    });
  }

  #opened() {
    this.isOpen = true;
    terminal.reset(); // The last shell may have died inside a full-screen program.
    this.resize();
    say("Connected", "good");
  }

  #closed() {
    this.isOpen = false;
    this.#room = 0;
    say(this.#why, "warn");
    reconnect.hidden = false;
  }
}

// Whether the key is the terminal's to handle.
function handleKey(event) {
  if (event.key === "Tab" && !line.isOpen) return false;
  const leaves = event.shiftKey && event.key === "Escape";
  const copies = event.ctrlKey && event.shiftKey && event.code === "KeyC";
  if (!leaves && !copies) return true;
  event.preventDefault();
  if (event.type !== "keydown") return false;
  // navigator.clipboard is missing on plain HTTP.
  if (copies) document.execCommand("copy");
  else (reconnect.hidden ? byId("screen-reader") : reconnect).focus();
  return false;
}

fitThePolicy();
const terminal = new Terminal({
  fontFamily: token("--mono"),
  fontSize: 13,
  minimumContrastRatio: 4.5,
  scrollback: 5000,
  theme: theme(),
});
const fitting = new FitAddon.FitAddon();
terminal.loadAddon(fitting);
terminal.open(screen);
terminal.textarea.setAttribute("aria-describedby", "way-out");
fitting.fit();
terminal.focus();

let line = new Line();
const encoder = new TextEncoder();
terminal.onData((text) => line.type(encoder.encode(text)));
terminal.onBinary((text) => line.type(Uint8Array.from(text, (each) => each.charCodeAt(0))));
terminal.onResize(() => line.resize());
terminal.attachCustomKeyEventHandler(handleKey);
new ResizeObserver(() => fitting.fit()).observe(screen);

reconnect.addEventListener("click", () => {
  line = new Line();
  terminal.focus();
  reconnect.hidden = true;
});
byId("screen-reader").addEventListener("change", ({ target }) => {
  terminal.options.screenReaderMode = target.checked;
});
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  terminal.options.theme = theme();
});
// Ctrl-W rubs out a word in a shell, and no page can keep it from closing the tab.
addEventListener("beforeunload", (event) => {
  if (line.isOpen && document.activeElement === terminal.textarea) event.preventDefault();
});
