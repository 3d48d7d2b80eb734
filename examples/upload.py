extension = mimetypes.guess_extension(mime_type)

if extension is None:
    print("cannot store", mime_type)
else:
    language, country = user_locale.split("_")
    print(f"stored as {country}/{language}/upload{extension}")
