"""Serves the ClickHouse engine of a chdb wheel over the native protocol.

Engines before 26.7 cannot listen by themselves. This runs one query at a time,
and has no users and no compression. It prints its port, and ends with its input.

    python3 chdb_server.py PACKAGE_DIR DATA_DIR PORT
"""

import io
import os
import re
import socketserver
import struct
import sys
import threading

package, data, port = sys.argv[1:]
sys.path.insert(0, os.path.join(package, "chdb"))
import _chdb  # by itself it needs neither pandas nor pyarrow

REVISION = 54459  # the first with query parameters
HELLO, CANCEL, PING = 0, 3, 4
DATA, EXCEPTION, PONG, END = b"\x01\x00", b"\x02", b"\x04", b"\x05"
BLOCK_INFO = b"\x01\x00\x02\xff\xff\xff\xff\x00"
WIDTHS = {"Bool": 1, "Nothing": 1, "Date": 2, "DateTime": 4, "UUID": 16}

engine, turn = _chdb.connect(os.path.join(data, "chdb")), threading.Lock()


def run(sql, output="Native"):
    return engine.query(sql, output).bytes()


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def string(text):
    encoded = text.encode(errors="replace")
    return varint(len(encoded)) + encoded


def arguments(text):
    """Splits the arguments of a type."""
    parts, depth = [""], 0
    for character in text:
        depth += (character == "(") - (character == ")")
        if character == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return [re.sub(r"^\s*([\w`]+ +)?", "", part) for part in parts]


class Reader:
    def __init__(self, stream):
        self.stream, self.taken = stream, bytearray()

    def take(self, size):
        piece = self.stream.read(size)
        if len(piece) < size:
            raise EOFError
        self.taken += piece
        return piece

    def read(self, layout):
        """Reads a string for each s, a varint for each v, and so many bytes for each digit."""
        return [self.string() if c == "s" else self.varint() if c == "v" else self.take(int(c)) for c in layout]

    def varint(self):
        byte = self.take(1)[0]
        return byte if byte < 128 else byte & 127 | self.varint() << 7

    def string(self):
        return self.take(self.varint()).decode(errors="replace")

    def uint64(self):
        return struct.unpack("<Q", self.take(8))[0]

    def settings(self):
        return {name: self.read("vs")[1] for name in iter(self.string, "")}

    def column(self, kind, rows):
        """Returns the bytes of a column in the Native format."""
        self.taken = bytearray()
        if rows:
            self.take(8 * kind.count("LowCardinality("))
            self.skip(kind, rows)
        return bytes(self.taken)

    def skip(self, kind, rows):
        name, _, inner = kind.removesuffix(")").partition("(")
        if rows == 0:
            return
        if name == "String":
            for _ in range(rows):
                self.take(self.varint())
        elif name == "Nullable":
            self.take(rows)
            self.skip(inner, rows)
        elif name in ("Array", "Map", "Tuple"):
            if name != "Tuple":
                self.take(8 * (rows - 1))
                rows = self.uint64()
            for argument in arguments(inner):
                self.skip(argument, rows)
        elif name == "LowCardinality":
            width = 1 << (self.uint64() & 255)
            self.skip(re.sub(r"^Nullable\((.*)\)$", r"\1", inner), self.uint64())
            self.take(width * self.uint64())
        else:
            self.take(rows * (int(inner) if name == "FixedString" else WIDTHS.get(name) or int(re.search(r"\d+", name)[0]) // 8))

    def block(self, marked):
        """Returns a block's columns and its other form: the protocol marks each column, and files do not."""
        count, rows = self.read("vv")
        columns, other = [], varint(count) + varint(rows)
        for _ in range(count):
            name, kind = self.read("ss1" if marked else "ss")[:2]
            columns.append(f"`{name}` {kind}")
            other += string(name) + string(kind) + (b"" if marked else b"\x00") + self.column(kind, rows)
        return columns, other


def answer(database, sql, settings, tables):
    run(f"USE `{database}`")
    try:
        for name, (columns, blocks) in tables.items():
            path = os.path.join(data, "attached.native")
            with open(path, "wb") as file:
                file.writelines(blocks)
            run(f"CREATE TEMPORARY TABLE {name} ({', '.join(columns)})")
            run(f"INSERT INTO {name} SELECT * FROM file('{path}', Native) SETTINGS use_cache_for_count_from_files = 0, schema_inference_use_cache_for_file = 0")
        if settings:
            run("SET " + ", ".join(f"{name} = {value}" for name, value in settings.items()))
        result = run(sql)
        reader, reply = Reader(io.BytesIO(result)), b""
        while reader.stream.tell() < len(result):
            reply += DATA + BLOCK_INFO + reader.block(marked=False)[1]
        if not reply and re.match(r"\s*(SELECT|WITH|\()", sql) and not sql.endswith("FORMAT Null"):
            # An empty result still has columns.
            cells = Reader(io.BytesIO(run(f"DESCRIBE ({sql}\n) SETTINGS describe_compact_output = 1, print_pretty_type_names = 0", "RowBinary")))
            header = []
            while cells.stream.tell() < len(cells.stream.getvalue()):
                header.append(b"".join(map(string, cells.read("ss"))) + b"\x00")
            reply = DATA + BLOCK_INFO + varint(len(header)) + b"\x00" + b"".join(header)
        return reply + END
    finally:
        if changed := [name + " = DEFAULT" for name in settings if not name.startswith("param_")]:
            run("SET " + ", ".join(changed))
        for name in tables:
            run("DROP TEMPORARY TABLE IF EXISTS " + name)


class Connection(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        reader = Reader(self.rfile)
        try:
            self.database = reader.read("vsvvvsss")[5]
            if self.database in databases:  # a client gives up on a greeting that waits its turn
                self.wfile.write(GREETING)
            else:
                self.send(self.hello)
            reader.string()
            while (packet := reader.varint()) != CANCEL:
                if packet == PING:
                    self.wfile.write(PONG)
                else:
                    self.send(answer, self.database, *self.query(reader))
        except (EOFError, ConnectionError):
            pass

    def send(self, reply_of, *args):
        try:
            with turn:
                reply = reply_of(*args)
        except RuntimeError as error:
            code = re.search(r"Code: (\d+)", str(error))
            reply = EXCEPTION + struct.pack("<i", int(code[1]) if code else 1) + string("DB::Exception") + string(str(error)) + b"\x00\x00"
        self.wfile.write(reply)

    def hello(self):
        run(f"USE `{self.database}`")
        databases.add(self.database)
        return GREETING

    def query(self, reader):
        reader.read("s1sss81sssvvvsvv1vvv")  # the id, and about the client
        # All share one session, which could not leave readonly again.
        settings = {name: f"'{value}'" for name, value in reader.settings().items() if name != "readonly"}
        sql = reader.read("sv1s")[3]
        settings |= {"param_" + name: value for name, value in reader.settings().items()}
        tables = {}
        while True:
            name = reader.read("vs8")[1]
            columns, block = reader.block(marked=True)
            if not columns:
                return sql, settings, tables
            tables.setdefault(name, (columns, []))[1].append(block)


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address, request_queue_size = True, 64


major, minor, patch = map(int, run("SELECT version()", "TSV").split(b".")[:3])
GREETING = varint(HELLO) + string("ClickHouse") + varint(major) + varint(minor) + varint(REVISION) + string("UTC") + string("chdb") + varint(patch)
databases = set()
server = Server(("127.0.0.1", int(port)), Connection)
threading.Thread(target=server.serve_forever).start()
print(server.server_address[1], flush=True)
sys.stdin.read()
os._exit(0)
