for name, score in results:
    if score > 90:
        mailer.send(name.title())
