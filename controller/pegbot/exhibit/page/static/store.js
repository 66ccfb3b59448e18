// All that the page knows. Change it with `update`, and the page is redrawn.

export const store = {
  lang: "en",
  scene: null,
  status: null,
  lost: false,
  visitor: null,
  sheet: null,
  notice: null,
  stopFailed: false,
};

const listeners = [];
export const onUpdate = (listener) => listeners.push(listener);

export function update(changes) {
  Object.assign(store, changes);
  for (const listener of listeners) listener();
}

export const isHalted = ({ state }) => ["stopped", "fault", "recovery"].includes(state);
export const isShut = ({ state, why }) => state === "waiting" && ["closed", "hours", "budget"].includes(why);
export const isOpen = () => Boolean(store.status) && !store.lost && !isHalted(store.status) && !isShut(store.status);
export const shownState = () => (store.lost || !store.status ? "lost" : store.status.state);
export const isMyTurn = () => Boolean(store.status.turn) && store.status.turn.visitor === store.visitor?.name;
