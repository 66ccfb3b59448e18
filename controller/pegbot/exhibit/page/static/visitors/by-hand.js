// Hanoi move by move: tap the peg to take from, and then the peg to put on.

import { button, h } from "../dom.js";
import { t } from "../language.js";
import { tower } from "../pieces.js";
import { pegsLeftToRight } from "../scene/picture.js";
import { store, update } from "../store.js";
import { ask, explain, notify } from "./requests.js";

// Each holds only for the step at which it was made.
let lifted = {};
let hinted = {};

const liftedAt = (step) => (lifted.step === step ? lifted.peg : null);

// A move that has been asked for is shown as made, so that the pegs do not flicker meanwhile.
function stacks({ table, game, move }) {
  return table.pegs.map((discs, i) => [
    ...discs.filter((disc) => disc <= game.discs && disc !== move?.piece),
    ...(move?.target === i + 1 ? [move.piece] : []),
  ]);
}

function tap(peg) {
  const { step, move, state } = store.status;
  const source = liftedAt(step);
  lifted = {};
  if (move || state === "paused") return explain({ code: move ? "wait" : "not_now" });
  if (source === peg) return update({});
  if (source) return ask("move", { step, source, target: peg });
  if (!stacks(store.status)[peg - 1].length) return explain({ code: "empty_peg", peg });
  lifted = { step, peg };
  notify(null);
}

async function hint() {
  const { step } = store.status;
  const reply = await ask("hint");
  if (!reply.ok) return;
  [hinted, lifted] = [{ ...reply, step }, {}];
  notify(() => t("hinted", reply));
}

export function byHand(status, head) {
  const { game, step, move } = status;
  const source = liftedAt(step);
  const pegs = stacks(status);
  const peg = (number) =>
    button(
      [tower(pegs[number - 1], game.discs, source === number),
        h("span", {}, h("strong", {}, number), number === game.target && h("small", {}, t("goal")))],
      () => tap(number),
      {
        id: `peg-${number}`,
        class: hinted.step === step && number === (source ? hinted.target : hinted.source) ? "hinted" : null,
        "aria-label": t("peg_holds", { peg: number, discs: pegs[number - 1].join(", ") || t("nothing") }),
        "aria-pressed": source === number,
        "aria-disabled": Boolean(move),
      },
    );
  return [
    head(t(move ? "obeying" : source ? "tap_target" : "tap_source")),
    h("div", { id: "by-hand" },
      pegsLeftToRight(store.scene).map(peg),
      h("div", { class: "helps" },
        button(t("hint"), hint, { id: "hint", "aria-disabled": Boolean(move) }),
        button(t("finish"), () => ask("finish"), { id: "finish", "aria-disabled": Boolean(move) }))),
  ];
}

addEventListener("keydown", ({ key, repeat, ctrlKey, metaKey }) => {
  if (!repeat && !ctrlKey && !metaKey && !store.sheet) document.getElementById(`peg-${key}`)?.click();
});
