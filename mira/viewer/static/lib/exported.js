// The run that is packed into an exported page, offered in the same way as the service's.

/** Null unless this page is an export. */
export function exportedSource() {
  const element = document.getElementById("exported-run");
  if (!element) return null;
  const run = JSON.parse(element.textContent);
  return {
    config: async () => ({ read_only: true, exported: true }),
    runs: async () => ({ runs: [run], total: 1 }),
    trace: async () => run,
    file: (_id, path) => unpack(path),
    score: () => Promise.reject(new Error("This score could not be engraved.")),
  };
}

async function unpack(path) {
  const packed = atob(document.getElementById(`file:${path}`).textContent);
  const bytes = new Uint8Array(packed.length);
  for (let at = 0; at < packed.length; at++) bytes[at] = packed.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).blob();
}
