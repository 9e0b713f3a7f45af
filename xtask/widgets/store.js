// The application's state. Only a library's own callbacks write to it, so it shows what a case really achieved.
const stored = {};

export function store(key, value) {
  stored[key] = value;
}

// Forgets a key when its value is back where it began, so that a control that was restored counts as untouched.
export function track(key, first) {
  return value => {
    if (JSON.stringify(value) === JSON.stringify(first)) delete stored[key];
    else stored[key] = value;
  };
}

export const app = document.getElementById('app');
export const scene = location.search.slice(1);
window.stored = () => stored;
