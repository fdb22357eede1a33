// Pan and zoom of an SVG scene, by pointer, fingers, wheel and keys.

const READABLE = 0.8;

class View {
  isMoved = false;
  #x = 0;
  #y = 0;
  #scale = 1;
  #pointers = new Map();
  #dragged = 0;

  constructor(canvas, scene) {
    Object.assign(this, { canvas, scene });
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    canvas.addEventListener("keydown", (event) => this.#key(event));
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button === 0) this.#pointers.set(event.pointerId, event);
      this.#dragged = 0;
    });
    addEventListener("pointermove", (event) => this.#drag(event));
    for (const end of ["pointerup", "pointercancel"]) {
      addEventListener(end, (event) => this.#pointers.delete(event.pointerId));
    }
    // The end of a drag is no click on the box under it.
    canvas.addEventListener("click", (event) => this.#dragged > 5 && event.stopPropagation(), true);
  }

  fit({ width, height }) {
    const room = this.canvas.getBoundingClientRect();
    this.#scale = Math.min(1, room.width / (width + 40), room.height / (height + 40));
    this.#x = (room.width - width * this.#scale) / 2;
    this.#y = (room.height - height * this.#scale) / 2;
    this.pan(0, 0);
    this.isMoved = false;
  }

  pan(right, down) {
    this.#x += right;
    this.#y += down;
    this.isMoved = true;
    this.scene.setAttribute("transform", `translate(${this.#x} ${this.#y}) scale(${this.#scale})`);
    this.canvas.classList.toggle("far", this.#scale < 0.35);
  }

  zoom(factor, about) {
    const room = this.canvas.getBoundingClientRect();
    const x = about ? about.clientX - room.x : room.width / 2;
    const y = about ? about.clientY - room.y : room.height / 2;
    const scale = Math.min(Math.max(this.#scale * factor, Math.min(this.#scale, 0.02)), 2.5);
    const growth = scale / this.#scale - 1;
    this.#scale = scale;
    this.pan((this.#x - x) * growth, (this.#y - y) * growth);
  }

  // Moves only if the element is out of sight or too small to read.
  reveal(element) {
    if (this.#scale < READABLE / 2) this.zoom(READABLE / this.#scale);
    const [room, box] = [this.canvas, element].map((each) => each.getBoundingClientRect());
    if (box.x >= room.x && box.right <= room.right && box.y >= room.y && box.bottom <= room.bottom) return;
    this.pan(room.x - box.x + (room.width - box.width) / 2, room.y - box.y + (room.height - box.height) / 2);
  }

  #wheel(event) {
    event.preventDefault();
    this.zoom(Math.exp(-event.deltaY / (event.deltaMode ? 15 : 500)), event);
  }

  #key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const step = { ArrowLeft: [80, 0], ArrowRight: [-80, 0], ArrowUp: [0, 80], ArrowDown: [0, -80] }[event.key];
    const factor = { "+": 1.3, "=": 1.3, "-": 1 / 1.3 }[event.key];
    if (step) this.pan(...step);
    if (factor) this.zoom(factor);
    if (step || factor) event.preventDefault();
  }

  #drag(now) {
    const last = this.#pointers.get(now.pointerId);
    if (!last) return;
    const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    const other = [...this.#pointers.values()].find((each) => each !== last);
    if (other) this.zoom(apart(now, other) / apart(last, other) || 1, other);
    else this.pan(now.clientX - last.clientX, now.clientY - last.clientY);
    this.#dragged += apart(now, last);
    this.#pointers.set(now.pointerId, now);
  }
}
