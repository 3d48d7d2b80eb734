with open("guests.txt") as file:
    guests = file.read().splitlines()

day = date.fromisoformat(party_date)
for guest in guests:
    print(f"Dear {guest.title()}, see you on {day:%A}.")

if len(guests) > seats:
    print("Bring a chair.")
