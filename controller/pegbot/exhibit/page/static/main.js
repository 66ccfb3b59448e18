// Put each view in its place, whenever something has changed.

import { h, patch } from "./dom.js";
import { follow } from "./feed.js";
import { t } from "./language.js";
import { discChip } from "./pieces.js";
import { animate } from "./scene/animation.js";
import { closeSheet } from "./sheet.js";
import { staffSheet } from "./staff/panel.js";
import { isMyTurn, onUpdate, shownState, store } from "./store.js";
import { algorithm } from "./visitors/algorithm.js";
import { chooser } from "./visitors/chooser.js";
import { canChoose, dock } from "./visitors/dock.js";
import { masthead } from "./visitors/masthead.js";
import { safety } from "./visitors/safety.js";
import { sentence } from "./visitors/sentence.js";

const $ = (id) => document.getElementById(id);

function render() {
  const { status, sheet, lost, stopFailed } = store;
  if (sheet && sheet !== "staff" && !canChoose()) return closeSheet();
  document.documentElement.lang = store.lang;
  document.title = t("title");
  document.body.dataset.state = shownState();
  document.body.dataset.alarm = lost || stopFailed;
  patch($("safety"), safety());
  patch($("masthead"), masthead());
  patch($("alarm"), stopFailed ? t("stop_failed") : lost && t("lost"));
  if (!status) return;
  const hadFocus = document.activeElement !== document.body;
  const disc = status.state === "playing" && Number(status.move?.piece);
  patch($("sentence"), h("span", {}, disc > 0 && discChip(disc), sentence(status)));
  // A screen reader would never catch up with a sentence for every move of the arm's own games.
  patch($("announcer"), status.state === "playing" && !isMyTurn() ? t("state_playing") : sentence(status));
  patch($("algorithm"), algorithm(status));
  patch($("dock"), dock(status));
  patch($("sheet"), sheet && (sheet === "staff" ? staffSheet(status) : chooser(sheet, status)));
  const turned = $("sheet").hidden === Boolean(sheet);
  [$("sheet").hidden, $("show").hidden] = [!sheet, Boolean(sheet)];
  document.body.dataset.sheet = sheet ?? "";
  if (turned || (hadFocus && document.activeElement === document.body)) {
    $(sheet ? "sheet" : "dock").focus({ preventScroll: true });
  }
  if (turned) scrollTo(0, 0);
}

onUpdate(render);
render();
follow(animate($("scene")));
