// What the views share.

export const $ = (id) => document.getElementById(id);

/** Text goes in as text, never as markup. */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** A cleared canvas that counts in CSS pixels and is sharp on any screen. */
export function surface(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const [across, down] = [width, height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { font: "600 12px system-ui, sans-serif", textBaseline: "middle" });
  return { pen, width, height };
}

export function clock(seconds, decimals = 1) {
  const whole = Number(seconds.toFixed(decimals));
  const rest = (whole % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return `${Math.floor(whole / 60)}:${rest}`;
}
