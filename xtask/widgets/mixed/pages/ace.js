import ace from 'ace-builds';
import 'ace-builds/src-noconflict/mode-python';
import 'ace-builds/src-noconflict/theme-github';
import { app, scene, track } from '../../store.js';

const step = i => `def step_${i}(value):\n    if value > ${i}:\n        return value - ${i}\n    return value\n`;
const first = scene === 'short' ? 'print("hello")' : Array.from({ length: 80 }, (_, i) => step(i + 1)).join('\n');

app.innerHTML = '<h2>Script</h2><div id="editor" style="width: 700px; height: 320px"></div>';
const editor = ace.edit('editor', {
  value: first, mode: 'ace/mode/python', theme: 'ace/theme/github', useWorker: false, textInputAriaLabel: 'Script',
});
const changed = track('script', first);
editor.session.on('change', () => changed(editor.getValue()));
