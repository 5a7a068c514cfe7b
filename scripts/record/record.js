// Prints a trace of the array capacities of Node.js 26, including removals at both ends:
//   node record.js | growbench verify -
"use strict";
const { execFileSync } = require("node:child_process");

const RANDOM_ARRAY_COUNT = 130;
const OPS_PER_ARRAY = 11;
// An op that is listed twice is selected with twice the probability.
const OPS = ["append", "append", "pop_front", "pop_front", "pop"];

let rngState = 1;

// Returns a pseudorandom integer in [0, `bound`), from the MINSTD generator.
function generateRandomInteger(bound) {
  rngState = (rngState * 48271) % 2147483647;
  return rngState % bound;
}

// Returns a deterministic list of [array name, op, count] steps.
function generateSteps() {
  const steps = [["drained", "append", 1000], ["drained", "pop_front", 990]];
  for (const size of [10000, 12000, 40000]) {
    steps.push([`long${size}`, "append", size], [`long${size}`, "pop_front", 100]);
  }
  for (let arrayId = 0; arrayId < RANDOM_ARRAY_COUNT; arrayId++) {
    let size = 0;
    for (let i = 0; i < OPS_PER_ARRAY; i++) {
      const op = size ? OPS[generateRandomInteger(OPS.length)] : "append";
      const maxCount = [1, 4, 40, 400][generateRandomInteger(4)];
      const requestedCount = 1 + generateRandomInteger(maxCount);
      const count = op === "append" ? requestedCount : Math.min(requestedCount, size);
      size += op === "append" ? count : -count;
      steps.push([`a${arrayId}`, op, count]);
    }
  }
  return steps;
}

// Executes `steps`, and prints V8's debug dump of the array after each step.
function executeSteps(steps) {
  const printDebugDump = new Function("elements", "%DebugPrint(elements)");
  const arrays = new Map();
  for (const [name, op, count] of steps) {
    if (!arrays.has(name)) arrays.set(name, []);
    const elements = arrays.get(name);
    for (let i = 0; i < count; i++) {
      if (op === "append") elements.push(0);
      else if (op === "pop") elements.pop();
      else elements.shift();
    }
    printDebugDump(elements);
  }
}

// V8 exposes capacities only in its debug output, so a child process executes `steps`, and this
// function parses the child's stdout.
function printTrace(steps) {
  // Avoiding JIT compilation and garbage collection makes the capacities independent of timing.
  const flags = ["--allow-natives-syntax", "--jitless", "--min-semi-space-size=64"];
  const output = execFileSync(process.execPath, [...flags, __filename, "--run"], { maxBuffer: 1 << 28 });
  const dumpPattern = /- elements: \S+ <FixedArray\[(?<capacity>\d+)\]>.*\n - length: (?<size>\d+)/g;
  const dumps = [...String(output).matchAll(dumpPattern)];
  if (dumps.length !== steps.length) {
    throw new Error(`unsupported %DebugPrint format: found ${dumps.length} arrays, expected ${steps.length}`);
  }
  console.log(`# runtime=V8 ${process.versions.v8} (Node.js ${process.versions.node})\n# elem_size=8`);
  console.log("array,op,count,index,size,capacity");
  for (const [index, [name, op, count]] of steps.entries()) {
    const { size, capacity } = dumps[index].groups;
    console.log(`${name},${op},${count},,${size},${capacity}`);
  }
}

if (process.argv[2] === "--run") executeSteps(generateSteps());
else printTrace(generateSteps());
