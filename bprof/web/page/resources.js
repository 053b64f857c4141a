// Named data from bprof. This is all that differs between the served and the exported page: the
// one fetches what the other carries in <script> elements.

/** @param {string} name */
async function fetchResource(name) {
  const response = await fetch(name).catch(() => null);
  if (!response || !response.ok)
    throw new Error("bprof no longer serves this profile. Start it again, and reload the page.");
  return response;
}

/** @param {string} name @returns {Promise<unknown>} */
export async function loadJson(name) {
  const embedded = document.getElementById(name);
  return embedded ? JSON.parse(embedded.textContent || "") : (await fetchResource(name)).json();
}

/** @param {string} name */
export async function loadBytes(name) {
  const embedded = document.getElementById(name);
  if (!embedded) return (await fetchResource(name)).arrayBuffer();
  const text = atob(embedded.textContent || "");
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  // TypeScript 4 does not declare DecompressionStream.
  const inflater = new (Reflect.get(window, "DecompressionStream"))("deflate");
  const stream = /** @type {ReadableStream} */ (new Response(packed).body);
  return new Response(stream.pipeThrough(inflater)).arrayBuffer();
}
