import { useCombobox, useMultipleSelection, useSelect } from 'downshift';
import { useEffect, useState } from 'react';
import { createRoot } from 'react-dom/client';
import { app, track } from '../../store.js';

// The library ships no CSS. This follows the examples of its documentation.
const css = `
  .field { width: 360px; margin-bottom: 16px } label { display: block }
  .toggle { padding: 6px; border: 1px solid #888; cursor: pointer } .chip { padding: 3px; background: #eee }
  ul { position: absolute; width: 300px; max-height: 220px; margin: 0; padding: 0; overflow: auto; background: white }
  li { display: block; padding: 6px } .active { background: #dbeafe }`;

const authors = ['George Eliot', 'George Orwell', 'Harper Lee', 'Jane Austen', 'Leo Tolstoy'];
const genres = ['Crime', 'Drama', 'Fantasy', 'History', 'Poetry'];
const years = Array.from({ length: 120 }, (_, i) => String(2020 - i));
const matching = (all, query) => all.filter(name => name.toLowerCase().includes(query.toLowerCase()));

const Menu = ({ box, items }) => (
  <ul {...box.getMenuProps()}>
    {box.isOpen && items.map((item, index) => (
      <li key={item} className={box.highlightedIndex === index ? 'active' : ''} {...box.getItemProps({ item, index })}>
        {item}
      </li>
    ))}
  </ul>
);

function Select({ label, items, first }) {
  const onSelectedItemChange = change => track(label.toLowerCase(), first)(change.selectedItem);
  const box = useSelect({ items, initialSelectedItem: first, onSelectedItemChange });
  return (
    <div className="field">
      <label {...box.getLabelProps()}>{label}</label>
      <div className="toggle" {...box.getToggleButtonProps()}>{box.selectedItem}</div>
      <Menu box={box} items={items} />
    </div>
  );
}

function Author() {
  const [items, setItems] = useState([]);
  const onSelectedItemChange = change => track('author', 'Harper Lee')(change.selectedItem);
  const box = useCombobox({ items, initialSelectedItem: 'Harper Lee', onSelectedItemChange });
  useEffect(() => {
    const timer = setTimeout(() => setItems(matching(authors, box.inputValue)), 300);
    return () => clearTimeout(timer);
  }, [box.inputValue]);
  return (
    <div className="field">
      <label {...box.getLabelProps()}>Author</label>
      <input {...box.getInputProps()} />
      <button aria-label="toggle menu" {...box.getToggleButtonProps()}>↓</button>
      <Menu box={box} items={items} />
    </div>
  );
}

function Genres() {
  const [query, setQuery] = useState('');
  const chips = useMultipleSelection({
    initialSelectedItems: ['Crime', 'Drama'],
    onSelectedItemsChange: change => track('genres', ['Crime', 'Drama'])(change.selectedItems.toSorted()),
  });
  const items = matching(genres, query).filter(item => !chips.selectedItems.includes(item));
  const box = useCombobox({
    items, inputValue: query, selectedItem: null, defaultHighlightedIndex: 0,
    onStateChange({ type, selectedItem, inputValue }) {
      const { InputChange, InputKeyDownEnter, ItemClick } = useCombobox.stateChangeTypes;
      if (type === InputChange) setQuery(inputValue ?? '');
      if (selectedItem && (type === InputKeyDownEnter || type === ItemClick)) {
        chips.addSelectedItem(selectedItem);
        setQuery('');
      }
    },
  });
  const remove = item => event => {
    event.stopPropagation();
    chips.removeSelectedItem(item);
  };
  return (
    <div className="field">
      <label {...box.getLabelProps()}>Genres</label>
      <div className="toggle">
        {chips.selectedItems.map((selectedItem, index) => (
          <span key={selectedItem} className="chip" {...chips.getSelectedItemProps({ selectedItem, index })}>
            {selectedItem} <span onClick={remove(selectedItem)}>✕</span>
          </span>
        ))}
        <input {...box.getInputProps(chips.getDropdownProps({ preventKeyAction: box.isOpen }))} />
      </div>
      <Menu box={box} items={items} />
    </div>
  );
}

createRoot(app).render(
  <>
    <style>{css}</style>
    <Select label="Binding" items={['Hardcover', 'Paperback', 'Spiral']} first="Paperback" />
    <Select label="Year" items={years} first="2018" />
    <Author />
    <Genres />
  </>,
);
