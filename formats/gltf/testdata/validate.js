// Usage: node validate.js NODE_MODULES FILE...
// Prints the Khronos validator's errors and warnings, and exits with 1 if there are any.
const fs = require('fs');
const path = require('path');
const validator = require(path.resolve(process.argv[2], 'gltf-validator'));

(async () => {
  for (const file of process.argv.slice(3)) {
    const { issues } = await validator.validateBytes(new Uint8Array(fs.readFileSync(file)), { maxIssues: 0 });
    for (const issue of issues.messages.filter((m) => m.severity < 2).slice(0, 10)) {
      console.log(`${path.basename(file)}: ${issue.code} ${issue.pointer}: ${issue.message}`);
      process.exitCode = 1;
    }
  }
})().catch((error) => {
  console.log(error);
  process.exitCode = 1;
});
