// Where answers come from: the server, or the archive inside an exported page.

import { openArchive } from "./archive.js";
import { queryOf } from "./routes.js";

export class Refusal extends Error {
  constructor(problem, fix) {
    super(problem);
    this.fix = fix;
  }
}

// The server reads a request line of up to 65,536 bytes.
const LONGEST_ADDRESS = 65000;

async function fromServer(name, options = {}) {
  const address = `api/${name}${queryOf(options)}`;
  if (address.length > LONGEST_ADDRESS) {
    throw new Refusal("That text is too long to ask about here", "name its file, or give it to `promptwire why`");
  }
  const response = await fetch(address).catch(() => null);
  if (!response?.ok) {
    throw new Refusal(
      "The server does not answer",
      "look at the terminal that runs `promptwire view`, or start it again",
    );
  }
  return response.json();
}

const embedded = document.getElementById("archive");
const source = embedded ? openArchive(JSON.parse(embedded.textContent)) : fromServer;

export const isLive = !embedded;

export async function load(name, options = {}) {
  const answer = await source(name, options);
  if (answer?.problem) throw new Refusal(answer.problem, answer.fix);
  return answer;
}
