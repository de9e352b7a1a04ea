// Talking to `edge label`.

export async function ask(path, query = {}, options = {}) {
  const response = await fetch(`api/${path}?${new URLSearchParams(query)}`, options).catch(() => {
    throw new Error("edge label is not running any more.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.headers.get("Content-Type") === "image/jpeg" ? response.blob() : response.json();
}
