// Preloaded into every process of a run: notes its start, and notes and refuses each connection.
const { writeFileSync } = require('node:fs');
const { Socket } = require('node:net');
const { join } = require('node:path');

const note = (event) => writeFileSync(join(process.env.CONNECTION_LOG, `${event}-${process.pid}`), '');

note('started');
Socket.prototype.connect = () => {
  note('connected');
  throw new Error('This test allows no connection');
};
