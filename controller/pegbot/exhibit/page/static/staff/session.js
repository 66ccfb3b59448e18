// A staff login. It lives only in this module, and ends when the sheet closes.

import { call } from "../api.js";
import { closeWhenIdleFor, openSheet } from "../sheet.js";
import { onUpdate, shownState, update } from "../store.js";

const FRESH = { token: null, pin: "", tab: "table", refusal: null, busy: false, asking: null, report: null };
const KEEP_ALIVE = 20000;
let askedAt = 0;

export const session = { ...FRESH };

export function change(changes) {
  Object.assign(session, changes);
  update({});
}

export async function openStaff() {
  openSheet("staff", () => {
    if (session.token) call("staff/logout", { body: {}, token: session.token });
    Object.assign(session, FRESH);
  });
  const door = await call("staff");
  if (!door.ok) change({ refusal: door });
}

export async function logIn() {
  if (session.busy || !session.pin) return;
  const { pin } = session;
  change({ busy: true, pin: "", refusal: null });
  const reply = await call("staff/login", { body: { pin } });
  if (!session.busy) return; // the sheet was closed meanwhile
  if (reply.ok) closeWhenIdleFor(reply.idle_seconds);
  change({ busy: false, token: reply.token, refusal: reply.ok ? null : reply });
}

async function ask(name, body = {}) {
  askedAt = Date.now();
  const reply = await call(`staff/${name}`, { body, token: session.token, seconds: 75 });
  if (["log_in", "no_pin"].includes(reply.code)) change({ ...FRESH, refusal: reply });
  return reply;
}

export async function act(name, body) {
  if (session.busy) return {};
  change({ busy: true, refusal: null, asking: null });
  const reply = await ask(name, body);
  if (session.token) change({ busy: false, refusal: reply.ok ? null : reply });
  return reply;
}

export async function showTab(tab) {
  change({ tab, report: null, refusal: null, asking: null });
  if (tab === "table") return;
  const reply = await ask(tab);
  if (session.tab === tab) change(reply.ok ? { report: reply } : { refusal: reply });
}

// A refusal is about the state that it was made in, and a server that was lost has no logins.
let lastState;
onUpdate(() => {
  const before = lastState;
  lastState = shownState();
  if (lastState === before || !session.token) return;
  if (!session.busy) session.refusal = null;
  if (before === "lost") ask("health");
});

// Somebody who is tapping is not idle, even if the taps ask nothing of the server.
addEventListener("click", () => {
  if (session.token && Date.now() - askedAt > KEEP_ALIVE) ask("health");
});
