// What a visitor can do now.

import { button, h } from "../dom.js";
import { clockTime, t } from "../language.js";
import { knightIcon, tower } from "../pieces.js";
import { openSheet } from "../sheet.js";
import { isMyTurn, isOpen, store } from "../store.js";
import { byHand } from "./by-hand.js";

export const canChoose = () => isOpen() && store.status.state !== "paused" && !store.status.turn;

export function dock(status) {
  const { turn, game, offer } = status;
  const open = isOpen();
  const playing = open && isMyTurn() && game?.mode === "visitor";
  const clock = open && turn && h("span", { id: "turn" }, t("time_left", { time: clockTime(turn.seconds) }));
  const head = (words) =>
    h("div", { class: "heading" },
      h("p", { id: "notice", role: "status", class: store.notice ? "told" : null }, store.notice?.() ?? words),
      clock);
  if (playing) return byHand(status, head);
  const choice = (sheet, icon) =>
    button([icon, h("span", {}, t(`choose_${sheet}`))], () => openSheet(sheet), {
      id: `choose-${sheet}`,
      disabled: !canChoose(),
      "aria-pressed": store.sheet === sheet,
    });
  return [
    head(t(invitation(status, open))),
    h("div", { class: "invitations" },
      offer.discs.length > 0 && [choice("play", tower([3, 2, 1], 3, true)), choice("watch", tower([4, 3, 2, 1], 4))],
      offer.starts.length > 0 && choice("tour", knightIcon())),
  ];
}

function invitation({ turn, state }, open) {
  if (!open) return "dock_shut";
  if (turn) return isMyTurn() ? "dock_yours" : "dock_taken";
  return state === "paused" ? "dock_paused" : "dock_free";
}
