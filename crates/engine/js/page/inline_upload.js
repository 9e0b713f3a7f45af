// Gives files to a file input by their content, for a browser that cannot read this machine's disk.

/** @param {HTMLInputElement} input @param {{name: string, type: string, base64: string}[]} files */
function setInlineFiles(input, files) {
  const transfer = new DataTransfer();
  for (const { name, type, base64 } of files) {
    const bytes = Uint8Array.from(atob(base64), byte => byte.charCodeAt(0));
    transfer.items.add(new File([bytes], name, { type }));
  }
  input.files = transfer.files;
  input.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  input.dispatchEvent(new Event('change', { bubbles: true }));
}
