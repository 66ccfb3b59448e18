// The knight's trail, and the two stacks as they stood when the search reached this square.

import { call } from "../api.js";
import { h, range, same } from "../dom.js";
import { columnName, squareName, t } from "../language.js";
import { store, update } from "../store.js";

const SHOWN = 6;
let known = {};

function stacksFrom(start) {
  if (!same(known.start, start) || known.scene !== store.scene) {
    const asked = (known = { start, scene: store.scene, stacks: [] });
    call(`stacks/${start.join("/")}`).then(({ stacks }) => {
      if (!stacks) return delete asked.start;
      asked.stacks = stacks;
      update({});
    });
  }
  return known.stacks;
}

export function knight({ start, trail }) {
  const stacks = stacksFrom(start);
  const untried = (depth) => {
    const stack = stacks[depth] ?? [];
    const taken = stack.findIndex((square) => same(square, trail[depth + 1]));
    return (taken < 0 ? stack : stack.slice(0, taken)).toReversed();
  };
  const row = (depth) =>
    h("tr", { "aria-current": depth === trail.length - 1 },
      h("th", {}, depth >= 0 && [h("small", {}, depth + 1), h("b", {}, squareName(trail[depth]))]),
      h("td", {}, depth >= 0 && untried(depth).map((square) => h("span", {}, squareName(square)))));
  return h("div", { class: "tour" },
    h("p", {}, t("search")),
    board(trail.length ? trail : [start], trail.length ? untried(trail.length - 1) : []),
    h("table", { id: "stacks" },
      h("tr", {}, h("th", {}, t("path")), h("th", {}, t("untried"))),
      range(SHOWN).map((down) => row(trail.length - 1 - down))));
}

function board(trail, candidates) {
  const { columns, rows } = store.scene.board;
  const centre = ([x, y]) => ({ cx: x + 0.5, cy: rows - y - 0.5 });
  const tiles = range(rows).flatMap((y) => range(columns).map((x) => ((x + y) % 2 ? `M${x} ${rows - y}h1v-1h-1Z` : "")));
  const text = (square, words, kind) => h("text", { x: centre(square).cx, y: centre(square).cy, class: kind }, words);
  return h("svg", { id: "trail", viewBox: `-.5 0 ${columns + 0.5} ${rows + 0.5}`, "aria-hidden": true },
    h("rect", { width: columns, height: rows, class: "dark" }),
    h("path", { d: tiles.join(""), class: "light" }),
    range(columns).map((x) => text([x, -0.8], columnName(x), "edge")),
    range(rows).map((y) => text([-0.8, y], y + 1, "edge")),
    h("polyline", { points: trail.map((square) => Object.values(centre(square))).join(" ") }),
    trail.map((square, i) => [
      h("circle", { ...centre(square), r: 0.33, class: i === trail.length - 1 ? "here" : "been" }),
      text(square, i + 1, "order"),
    ]),
    candidates.map((square) => h("circle", { ...centre(square), r: 0.27, class: "candidate" })));
}
