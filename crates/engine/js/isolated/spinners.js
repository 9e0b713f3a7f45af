// Finds the animations by which a page says that it is working.

const LOADING_CLASS = /spinner|loader|loading|skeleton|placeholder|shimmer/i;

/** @param {Animation} animation */
function spinnerOf({ effect, playState }) {
  if (playState !== 'running' || !(effect instanceof KeyframeEffect) || !effect.target) return [];
  const { target } = effect;
  const { duration, endTime } = effect.getComputedTiming();
  // A logo or an ornament moves more slowly.
  if (endTime !== Infinity || Number(duration) > 3000) return [];
  const turns = effect.getKeyframes().some(frame => 'rotate' in frame || /^rotatez?\((-?3[56]\d|1turn)/i.test(String(frame.transform)));
  const isSmall = () => effect.pseudoElement !== null || native(target).getBoundingClientRect().height <= 160;
  const saysSo = lineage(target).slice(0, 2).some(at => LOADING_CLASS.test(native(at).getAttribute('class') ?? ''));
  return saysSo || (turns && isSmall()) ? [target] : [];
}

/** The small elements that turn without end, and the pulsing ones that stand in for content. */
function spinners() {
  const declared = [...native(document).getElementsByTagName('animateTransform')].filter(animation => {
    return animation.getAttribute('type') === 'rotate' && animation.getAttribute('repeatCount') === 'indefinite';
  });
  const drawings = declared.flatMap(animation => animation.closest('svg') ?? []).filter(svg => svg.clientHeight <= 160);
  return [...native(document).getAnimations().flatMap(spinnerOf), ...drawings];
}
