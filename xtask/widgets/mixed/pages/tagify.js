import Tagify from '@yaireo/tagify';
import '@yaireo/tagify/dist/tagify.css';
import { app, track } from '../../store.js';

function tags(id, label, first, settings) {
  app.insertAdjacentHTML('beforeend', `
    <div id="${id}" style="margin-bottom: 16px">
      <label for="${id}-input">${label}</label><br><input id="${id}-input" value="${first.join(',')}">
    </div>`);
  const input = document.getElementById(`${id}-input`);
  const [tagify, changed] = [new Tagify(input, settings), track(id, first)];
  input.addEventListener('change', () => changed(tagify.value.map(tag => tag.value)));
}

tags('keywords', 'Keywords', ['css', 'html'], { placeholder: 'Add a keyword' });
tags('languages', 'Languages', ['English'], {
  whitelist: ['Dutch', 'English', 'French', 'German', 'Italian', 'Polish', 'Spanish', 'Swedish'],
  enforceWhitelist: true,
  dropdown: { enabled: 0, closeOnSelect: false },
});
tags('size', 'Size', ['Medium'], { mode: 'select', whitelist: ['Small', 'Medium', 'Large'], enforceWhitelist: true });
