// Shows the picture as large as it fits, and sharp at any ratio of pixels.

export class Display {
  #room = document.getElementById("game");
  #canvas = document.getElementById("picture");
  /** The picture at its logical size. */
  #source = document.createElement("canvas");
  #image;
  #isWholeScale = false;

  constructor() {
    new ResizeObserver(() => this.#fit()).observe(this.#room);
    this.#watchRatio();
    const button = document.getElementById("fullscreen");
    button.hidden = !document.fullscreenEnabled;
    button.onclick = () => {
      this.toggleFullscreen();
      this.#room.focus();
    };
  }

  toggleFullscreen() {
    const change = document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen?.();
    change?.catch(console.warn);
  }

  setWholeScale(isWhole) {
    if (isWhole === this.#isWholeScale) return;
    this.#isWholeScale = isWhole;
    this.#fit();
  }

  show(pixels, width, height) {
    if (this.#image?.width !== width || this.#image.height !== height) {
      this.#image = new ImageData(width, height);
      Object.assign(this.#source, { width, height });
      this.#fit();
    }
    this.#image.data.set(pixels);
    this.#source.getContext("2d").putImageData(this.#image, 0, 0);
    this.#present();
  }

  /** Where a pointer's event is, in the picture's logical pixels. */
  locate({ clientX, clientY }) {
    const { left, top, width } = this.#canvas.getBoundingClientRect();
    const scale = this.#source.width / Math.max(width, 1);
    return [(clientX - left) * scale, (clientY - top) * scale];
  }

  /** Tells a listener of the room's size in the device's pixels, now and whenever it changes. */
  watchRoom(listener) {
    new ResizeObserver(() => listener(this.#roomSize())).observe(this.#room);
  }

  #roomSize() {
    return [this.#room.clientWidth, this.#room.clientHeight].map((side) => side * devicePixelRatio);
  }

  #watchRatio() {
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", () => (this.#fit(), this.#watchRatio()), { once: true });
  }

  // The canvas is a whole multiple of the picture, so every pixel is a square of one size. The browser
  // shrinks that by less than one step, which softens only their edges.
  #fit() {
    if (!this.#image) return;
    const { width, height } = this.#image;
    const [roomWidth, roomHeight] = this.#roomSize();
    const most = Math.min(roomWidth / width, roomHeight / height);
    const scale = this.#isWholeScale && most >= 1 ? Math.floor(most) : most;
    const multiple = Math.max(Math.ceil(scale), 1);
    const inCss = (devicePixels) => `${Math.round(devicePixels) / devicePixelRatio}px`;
    Object.assign(this.#canvas, { width: width * multiple, height: height * multiple });
    Object.assign(this.#canvas.style, {
      width: inCss(width * scale),
      height: inCss(height * scale),
      left: inCss((roomWidth - width * scale) / 2),
      top: inCss((roomHeight - height * scale) / 2),
      imageRendering: scale === multiple ? "pixelated" : "auto",
    });
    this.#present();
  }

  #present() {
    const context = this.#canvas.getContext("2d", { alpha: false });
    context.imageSmoothingEnabled = false;
    context.drawImage(this.#source, 0, 0, this.#canvas.width, this.#canvas.height);
  }
}
