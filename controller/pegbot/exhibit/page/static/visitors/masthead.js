import { button, h } from "../dom.js";
import { t } from "../language.js";
import { openStaff } from "../staff/session.js";
import { shownState, store, update } from "../store.js";

export function masthead() {
  const { status, sheet } = store;
  const language = (lang, name) =>
    button(lang.toUpperCase(), () => update({ lang }), { lang, "aria-label": name, "aria-pressed": store.lang === lang });
  return [
    h("h1", {}, h("img", { src: "icon.svg", alt: "" }), t("title")),
    h("p", { id: "state" }, t(`state_${shownState()}`),
      status && !status.live && h("small", {}, t("simulated"))),
    h("div", { class: "choices" }, language("en", "English"), language("fr", "Français")),
    button(t("staff"), openStaff, { id: "staff", disabled: !status || sheet === "staff" }),
  ];
}
