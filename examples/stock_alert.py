import requests

with open("stock.json") as file:
    stock = json.load(file)

for item in stock:
    if item["count"] < threshold:
        reply = requests.post(webhook_url, json={"text": f"{item['name']} is low"})
        if reply.status_code != 200:
            print("could not send the alert for", item["name"])
    else:
        print(item["name"], "is in stock")
