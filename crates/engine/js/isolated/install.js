// The isolated world's entry point: the functions that the engine calls by name.

/** @param {string} channel The event name that `trackActivity` was given. */
function install(channel) {
  watch.channel = channel;
  performance.addEventListener(`${channel}:activity`, event => {
    watch.activity = /** @type {CustomEvent<Activity>} */ (event).detail;
  });
  listenForInput();
  addEventListener('textInput', takeLongText);
  listenForEdits();
  listenForArrivals();
  listenForDrawings();
  return {
    hasUnsentInput,
    ...{ fingerprint, documentInfo, arm, settle, nextChange, nextFrame, isDragging, layOutSkipped, pageTitle, countNodes, keepSecret },
    ...{ aim, aimThrough, reveal, outOfFrame, dropPoint, placement, comesToRest, cornersOf, hitAt, expectHit, checkHit, swallowClick },
    ...{ inputConfirmed, checkHitOnceHandled, settleOnceHandled },
    ...{ inspect, focusOn, suits, setPicked, paste, optionsOf, setOptions, readBack },
    ...{ paneFor, paneState, wheelPoint, scrollPane, paneAtRest, noteScroll, scrollBack },
    ...{ leave, blankSpot, watchSubmit, endSubmitWatch, stepBeside, announceRelease, monthNames, selectWords },
    ...{ watchOwnSubmit, endOwnSubmitWatch, scrollList, sweepFor, wholeDocument, copyAll },
    ...{ holdList, listPosition, scrollHeldList, releaseList, useStorage },
    ...{ select, annotate, shrink, secretBoxes },
    ...{ msSinceInput, contentType, guardPrompts, setClipboard, hoverPoint, fadeIn, showWholePage, endWholePage },
    ...{ takesFolder, folderArrives, watchFileDrag, fileDragState, saveBlob, ownBytes },
  };
}
